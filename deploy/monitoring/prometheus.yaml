# For a Prometheus on the Compose network. The alerts and the dashboard need the job's name.
global:
  scrape_interval: 15s
  evaluation_interval: 15s

rule_files: [alerts.yaml]

scrape_configs:
  - job_name: hordehost
    authorization:
      credentials_file: /run/secrets/metrics_token
    static_configs:
      - targets: ["172.29.74.11:7421", "172.29.74.12:7421"]
