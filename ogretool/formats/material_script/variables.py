"""A script's variables, which OGRE replaces after inheritance."""

from collections import ChainMap

from ogretool.formats.material_script.faults import Faults
from ogretool.formats.material_script.inheritance import Linked, Scope
from ogretool.formats.material_script.syntax import Origin, Property, Variable, split_value, unquoted

_MOST_SUBSTITUTIONS = 100
_SHORT_TEXT = 64


def global_scope(linked: Linked) -> Scope:
    variables: dict[str, Variable] = {}
    for _, other in linked.all_imports():
        linked.spend(len(other.source.variables), 1)
        variables.update(other.source.variables)
    return ChainMap(variables | linked.source.variables)


def expanded(written: Property, scope: Scope, heir: Origin, linked: Linked, faults: Faults) -> Property:
    """Without quotes and variables. If a variable gives the first value, its place is where that was set."""
    joined = "".join(written.values)
    if len(joined) > _SHORT_TEXT:
        linked.spend(len(written.values) + len(joined) // _SHORT_TEXT, written.origin.line)
    if "$" not in joined and '"' not in joined:
        return written
    values: list[str] = []
    pending, origin, substitutions = list(reversed(written.values)), written.origin, 0
    while pending:
        token = pending.pop()
        if not token.startswith("$") or len(token) == 1:
            values.append(unquoted(token))
        elif token not in scope:
            # It is for the heir to set what its base leaves open.
            place = written.origin if written.origin.owner == heir.owner else heir
            faults.say("error", "script/variable", f"the variable {token} is not set", place, token)
        elif (substitutions := substitutions + 1) > _MOST_SUBSTITUTIONS:
            faults.say("error", "script/variable", f"the variable {token} expands without end", origin, token)
            return written._replace(values=())
        else:
            variable = scope[token]
            linked.spend(1 + len(variable.text) // 4, origin.line)
            pending += reversed(split_value(variable.text))
            origin = origin if values else variable.origin
    return Property(written.name, tuple(values), origin)
