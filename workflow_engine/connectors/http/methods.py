"""The HTTP methods that a task may use, each with the effect that it has by default."""

from workflow_engine.definition.model import Effect

EFFECTS = {
    "GET": Effect.NONE,
    "HEAD": Effect.NONE,
    "OPTIONS": Effect.NONE,
    "PUT": Effect.IDEMPOTENT,
    "DELETE": Effect.IDEMPOTENT,
    "POST": Effect.ONCE,
    "PATCH": Effect.ONCE,
}
