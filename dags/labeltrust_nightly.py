"""Airflow DAG: each night, pull, score, write back and route every project that `labeltrust setup` attached."""

from labeltrust.provider.dag import nightly_dag

dag = nightly_dag(schedule="0 2 * * *")
