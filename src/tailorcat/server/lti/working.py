"""What the worker does for LTI. It is called in the refitting process, at each tick that holds the lease."""


def tick() -> None:
    """Send the grades that are due."""
