"""A real Label Studio and a real Airflow on loopback, and a crowd to work in them. Needs the `demo` extra."""
