"""Whether a worker saw what the dispatcher meant. Knows nothing of how payloads are written or restored."""

import json

from tests.differential.blueprint import NOTHING, Case, Instance

GUARDS = ("??", "??=", "isset")


def fault(sent, writer, reader, outcome, own_outcome):
    """What went wrong when `reader` ran the job `sent` by `writer`, whose own worker had `own_outcome`."""
    if outcome.error or own_outcome.error:
        return outcome.error or own_outcome.error
    [[seen]], [[own]] = outcome.recorded, own_outcome.recorded
    return next(_changes(sent, writer, reader, seen, own), None)


def _changes(sent, writer, reader, seen, own):
    written = {prop.label: prop for prop in writer.classes[sent.role].properties}
    for prop in reader.classes[sent.role].properties:
        value, meant = seen[prop.label], sent.arguments.get(prop.label, NOTHING)
        if meant is NOTHING and prop.label in written:
            meant = written[prop.label].default
        takes_object = isinstance(meant, Instance) and (
            prop.object_role == meant.role or "mixed" in prop.type
        )
        if takes_object and (isinstance(value, dict) or value == []) and meant.role in reader.classes:
            yield from _changes(meant, writer, reader, value, own[prop.label])
            continue
        right = _right_values(prop, meant)
        if meant is NOTHING and prop.label in written and prop.read == "plain":
            # A declared default is right only if it is what the old worker made of the missing value.
            right = [] if written[prop.label].read in GUARDS else right
        # With no value to go by, whatever the old worker made of the job is right too.
        if (meant is None or meant is NOTHING) and prop.label in written:
            right.append(own[prop.label])
        if not any(_means(value, candidate) for candidate in right):
            expected = " or ".join(map(repr, right)) or "no right value"
            yield f"{sent.role}::${prop.name} is read as {json.dumps(value)}; meant: {expected}"


def _right_values(prop, meant):
    if prop.read == "overwritten":
        return [prop.fallback]
    fallback = [] if prop.read == "plain" else [prop.fallback]
    if meant is not NOTHING:
        return [meant, *fallback] if meant is None else [meant]
    # The dispatcher never gave it a value, so any that the new code offers in that case will do.
    offered = [value for value in (prop.parameter_default, prop.default) if value is not NOTHING]
    # A required argument with no type does not say that null will do.
    admits_null = "null" in prop.type or ("mixed" in prop.type and prop.filled == "setter")
    if prop.parameter_default is NOTHING and admits_null:
        offered.append(None)
    return offered + fallback


def _means(seen, meant):
    """A number keeps its meaning as an equal number or as its own text. Any other coercion changes it."""
    seen, meant = (Case(v["case"]) if isinstance(v, dict) and "case" in v else v for v in (seen, meant))
    if type(meant) in (int, float):
        return seen == f"{meant:g}" or (type(seen) in (int, float) and seen == meant)
    return type(seen) is type(meant) and seen == meant
