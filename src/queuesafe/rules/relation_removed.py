import re
from collections.abc import Iterator

from queuesafe.analysis.restoration import Restoration
from queuesafe.laravel.framework.lifecycle import kind
from queuesafe.laravel.framework.names import SERIALIZES_MODELS
from queuesafe.laravel.reachability.call_sites import sites
from queuesafe.laravel.reachability.trails import Trail
from queuesafe.php.syntax import FUNCTIONS, descendants, enclosing
from queuesafe.rules.common.rule import Place, Problem, Rule

_RELATION = r"(?i)\$this->(?:has(?:One|Many)|belongsTo|morph|through)\w*\("


def check(restoration: Restoration) -> Iterator[Problem]:
    old, new = restoration.old, restoration.new
    if not new or kind(old) != "model" or restoration.rollback or any(c.damaged for c in new.lineage):
        return
    for method in (method for name, method in old.methods.items() if name not in new.methods):
        if re.search(_RELATION, method.source.code(method.node)):
            yield Problem(
                method.owner.name,
                method.name,
                f"Payloads already in the queue list {method.name} among the loaded relations of "
                f"{old.declared.short}, and it is gone.",
                f"Call to undefined relationship [{method.name}] on model [{old.name}]",
                f"keep `{method.name}()`, forwarding to the new relation if there is one",
                "",
                Place(method.source, method.name_node),
                None,
                "method",
                trails=[trail for trail in restoration.trails if _loads(restoration, trail, method.name)],
            )


def _loads(restoration: Restoration, trail: Trail, relation: str) -> bool:
    """Whether the holder's constructor, a function that builds it or the model's `$with` loads it."""
    if trail.first.role == "relation":  # A real payload lists it.
        return relation in trail.first.methods
    holder, prop = trail.first.holder, trail.first.prop
    if prop is None or not holder.is_a(SERIALIZES_MODELS):
        return False
    constructor = holder.methods.get("__construct")
    own = constructor.source.code(constructor.node) if constructor else ""
    header = holder.declared.source.content[
        holder.declared.node.start_byte : holder.declared.name_node.start_byte
    ]
    if (
        "withoutrelations" in (own + prop.source.code(prop.declaration)).lower()
        or b"WithoutRelations" in header
    ):
        return False
    texts = [own, *(p.source.code(p.declaration) for p in restoration.old.properties if p.name == "with")]
    for reference in (site.reference for site in sites(restoration.writer, holder)):
        source, node = reference.file.source, reference.node
        function = enclosing(node, FUNCTIONS[0]) or enclosing(node, *FUNCTIONS) or source.root
        if "withoutrelations" not in source.word(node):
            so_far = (
                s for s in descendants(function, "expression_statement") if s.start_byte <= node.start_byte
            )
            texts += [*map(source.code, so_far), source.code(node)]
    name = re.escape(relation)
    loading = rf"""(?:[>:](?:load|loadMissing|with)\(|\$with=)[^;)]*?['".]{name}['".:]"""
    is_read_lazily = re.search(rf"\${re.escape(prop.name)}\??->{name}\b(?!\()", own.replace("$this->", "$"))
    return bool(is_read_lazily) or any(re.search(loading, text) for text in texts)


RULE = Rule(
    "relation-removed",
    "A relation that is loaded at dispatch was deleted or renamed",
    """SerializesModels stores a model with the names of its loaded relations, and the worker loads them
again. A relation counts as loaded where the job's constructor, the function that dispatches it, or the
model's `$with` visibly loads it.""",
    check,
)
