from django.conf import settings


def stand_alone() -> bool:
    """Whether this is the `interlock` site. A host project looks after its own database and accounts."""
    return hasattr(settings, "INTERLOCK_HOME")
