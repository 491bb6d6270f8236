"""Write the `.env` that docker-compose.yml reads, with fresh secrets. Needs only Python."""

import base64
import os
import secrets
import sys
from pathlib import Path


def settings() -> dict[str, str]:
    # Hexadecimal needs no quoting in a URL, in JSON or in a shell.
    return {
        "LABEL_STUDIO_OWNER": "owner@example.com",
        "LABEL_STUDIO_OWNER_PASSWORD": secrets.token_hex(12),
        "LABEL_STUDIO_TOKEN": secrets.token_hex(20),
        "AIRFLOW_PASSWORD": secrets.token_hex(12),
        "AIRFLOW_SECRET_KEY": secrets.token_hex(32),
        "AIRFLOW_JWT_SECRET": secrets.token_hex(64),
        "AIRFLOW_FERNET_KEY": base64.urlsafe_b64encode(secrets.token_bytes(32)).decode(),
        "POSTGRES_PASSWORD": secrets.token_hex(16),
        "REDIS_PASSWORD": secrets.token_hex(16),
    }


if __name__ == "__main__":
    path = Path(sys.argv[1]) if sys.argv[1:] else Path(__file__).resolve().parents[1] / ".env"
    if path.exists():
        print(f"{path} is left as it is: the databases were made with its secrets.")
    else:
        os.umask(0o077)
        path.write_text("".join(f"{name}={value}\n" for name, value in settings().items()))
        print(f"Wrote {path}. It holds the logins of Label Studio's owner and of Airflow's user admin.")
