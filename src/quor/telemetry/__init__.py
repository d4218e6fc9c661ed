"""What a server tells its operator: log lines and metrics. Any package may add to either."""
