"""Which relations a model has loaded when it is queued. SerializesModels stores their names."""
