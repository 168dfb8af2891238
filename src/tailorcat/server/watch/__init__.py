"""What an operator watches: health, readiness, logs and metrics."""
