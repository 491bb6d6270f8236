FROM apache/airflow:3.4.1

COPY --chown=airflow:root . /opt/labeltrust
# Naming Airflow's version keeps pip from replacing the image's own.
RUN pip install --no-cache-dir "apache-airflow==${AIRFLOW_VERSION}" "/opt/labeltrust[postgres]"
COPY --chown=airflow:root dags/ /opt/airflow/dags/
