"""The Airflow provider: a connection type, a hook, operators, the nightly DAG and the report's page.

Airflow imports these modules whenever it parses a DAG or starts a task, so the library is imported only inside calls.
"""

from typing import Any

DAG_ID = "labeltrust_nightly"
CONN_TYPE = "label_studio"
DEFAULT_CONN_ID = "label_studio_default"

_CONNECTION_FORM = {
    "ui-field-behaviour": {
        "hidden-fields": ["schema", "login", "port"],
        "relabeling": {"host": "Label Studio URL", "password": "Access token"},
        "placeholders": {"host": "https://label-studio.example.com", "password": "From Account & Settings"},
    },
    "conn-fields": {
        "public_url": {
            "label": "Public URL",
            "description": "Where a browser finds Label Studio, if the workers use another address.",
            "schema": {"type": ["string", "null"]},
        }
    },
}


def get_provider_info() -> dict[str, Any]:
    """Describe the provider to Airflow, which calls this through the `apache_airflow_provider` entry point."""
    return {
        "package-name": "labeltrust",
        "name": "labeltrust",
        "description": "Quality control for Label Studio",
        "connection-types": [
            {
                "connection-type": CONN_TYPE,
                "hook-name": "Label Studio",
                "hook-class-name": f"{__name__}.hook.LabelStudioHook",
                **_CONNECTION_FORM,
            }
        ],
        "extra-links": [f"{__name__}.operators.ProjectLink"],
    }
