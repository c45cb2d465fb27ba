"""The one way an action says no."""


class Refusal(Exception):
    """Nothing was changed. The message names the cause, the object and the way out."""


class LossyRefusal(Refusal):
    """A refusal that the artist may overrule, by accepting the loss that the message names."""
