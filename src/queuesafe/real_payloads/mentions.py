"""Judges the names in a payload: classes, enum cases, and the methods that the worker is told to call."""

from functools import cache

from queuesafe.change.programs import Program
from queuesafe.judging.findings import Case
from queuesafe.judging.judge import judge
from queuesafe.judging.rule import Problem
from queuesafe.laravel.framework import names
from queuesafe.laravel.framework.actions import contract
from queuesafe.laravel.framework.lifecycle import handler
from queuesafe.laravel.framework.relations import related
from queuesafe.laravel.framework.revision import Revision
from queuesafe.laravel.framework.stubs import foreign
from queuesafe.laravel.framework.versions import platform
from queuesafe.laravel.reachability.links import Link
from queuesafe.laravel.serialization.autoloading import load
from queuesafe.php.model.declarations import read_classes
from queuesafe.php.model.providers import Providers
from queuesafe.php.model.shape import Shape
from queuesafe.php.model.source import Source, decode, encode
from queuesafe.real_payloads.earlier import Earlier
from queuesafe.real_payloads.parts import NamedClass
from queuesafe.real_payloads.restorations import OfName
from queuesafe.wording import listed

# What comes with Laravel itself.
EVERYDAY = (
    *("Illuminate\\", "Laravel\\SerializableClosure\\", "Carbon\\", "Symfony\\", "Brick\\Math\\"),
    *("Egulias\\EmailValidator\\", "GuzzleHttp\\", "Monolog\\", "Ramsey\\"),
)
_CORE_CHANNELS = ("tomail", "todatabase", "tobroadcast")
# The container builds these, so a name may as well be that of an interface.
_RESOLVED = ("service", "string job", "closure", "closure code")


def own_class(revision: Revision, name: str) -> Shape | None:
    shape = load(revision, name)
    return shape if shape and revision.codebase.owns(shape.declared) else None


class Mentions:
    def __init__(self, program: Program, earlier: Earlier) -> None:
        self._earlier = earlier
        self._program, self._base, self._head = program, program.base, program.head
        self._providers = Providers(program.head.codebase)
        self._provided = cache(self._providers.provide)

    def is_own(self, name: str) -> bool:
        """Whether the project has, had or ought to have a class."""
        if load(self._head, name):
            return own_class(self._head, name) is not None
        if own_class(self._base, name):
            return "\\" not in name or self._provided(name) != "yes"
        return self._providers.is_own_namespace(name) and self._provided(name) == "no"

    def is_missing(self, name: str) -> bool:
        """A stub, or a vendor folder from before the change, does not show that the worker has a class."""
        if self.is_own(name):
            return not load(self._head, name)
        return not name.startswith(EVERYDAY) and self._provided(name) == "no"

    def judge_dependency(self, mention: NamedClass) -> list[Case]:
        name, providers = decode(mention.name), self._providers
        is_off = "class-removed" in self._head.settings.disable
        if is_off or mention.role == "closure code" or name.startswith(EVERYDAY):
            return []
        if self._provided(name) == "yes":
            return []
        old = self._as_written(mention, "", None, None)
        restoration = OfName(self._base, self._head, name, Link("object", old, False))
        problem = Problem(
            name,
            None,
            f"Payloads already in the queue name {name}, which neither this repository nor "
            f"a package in composer.{'lock' if providers.is_locked else 'json'} provides.",
            f'Class "{name}" not found',
            "keep its module or package until no queued, delayed or failed job holds it",
            fatal=mention.role == "enum",
        )
        case = Case("class-removed", problem, restoration, restoration.trails)
        if self._provided(name) == "no":
            return [case]
        if providers.is_locked:
            return [case.in_doubt(f"Only the class map of {listed(providers.class_maps, 2)} still may.")]
        # Without a lock, any package may bring another. Objects of such packages are common; jobs are not.
        is_likely_gone = mention.role not in ("object", "enum") or providers.is_own_namespace(name)
        doubt = "There is no composer.lock to show the packages that those require."
        return [case.in_doubt(doubt)] if is_likely_gone and not restoration.new else []

    def judge(self, mention: NamedClass) -> list[Case]:
        first, _, rest = mention.member.partition(b".")
        cases = self._judge(mention._replace(member=first))
        model = load(self._head, decode(mention.name)) if rest and not cases else None
        following = model and related(self._head, model, decode(first))
        if following and self._head.codebase.owns(following.declared):
            return self.judge(NamedClass(encode(following.name), mention.role, rest))
        return cases

    def _judge(self, mention: NamedClass) -> list[Case]:
        name, role, member = decode(mention.name), mention.role, decode(mention.member)
        before, now = own_class(self._base, name), load(self._head, name)
        if role == "closure code" and member and now and member.lower() not in now.methods:
            before = self._last_with(name, {member.lower()}) or before
        if role == "job" and now and not handler(now):
            before = self._last_with(name, {"handle", "__invoke"}) or before
        if role == "closure code" and not before and now:
            return []
        if member and role != "enum" and not (now and self._needs(role, member.lower(), before, now)):
            member = ""
        old = self._as_written(mention, member, before, now)
        called = contract(old) if role == "action" else None
        methods = (called.name,) if called else (member,) if member and role != "enum" else ()
        link_role = "closure" if role in _RESOLVED and not member else role.removeprefix("collection ")
        link = Link(link_role, old, role == "enum", methods)
        # Other parts of the payload show an action's arguments, a mail's data and an array's keys.
        skipped: tuple[str, ...] = ("view-data-missing", "array-key-missing")
        skipped += ("signature-changed",) if role == "action" and now and contract(now) else ()
        cases = [*judge(OfName(self._base, self._head, name, link), skipped)]
        if role == "closure code" and not before:
            cases = [case.in_doubt("A closure's code may name a class that it never uses.") for case in cases]
        if role == "job" and now and not cases:
            cases = self._of_injected(mention, now)
        return [
            case
            for case in cases
            if not (case.problem.member_kind == "case" and case.problem.member != member)
            and not (role in _RESOLVED and case.rule == "class-not-instantiable")
        ]

    def _last_with(self, name: str, methods: set[str]) -> Shape | None:
        shapes = (own_class(revision, name) for revision in self._earlier.of_class(name))
        return next((shape for shape in shapes if shape and methods & shape.methods.keys()), None)

    def _of_injected(self, mention: NamedClass, now: Shape) -> list[Case]:
        """Whoever wrote a job, the container must fill all of its `handle()`, if only with empty models."""
        method = handler(now)
        if not method or not any(parameter.required for parameter in method.parameters):
            return []
        old = self._as_written(mention, method.name, None, now)
        cases = judge(OfName(self._base, self._head, decode(mention.name), Link("job", old, False)))
        return [c for c in cases if c.rule == "signature-changed" and not c.problem.is_silent]

    def _needs(self, role: str, method: str, before: Shape | None, now: Shape) -> bool:
        """Whether the worker calls a method, which no code out of sight can be what supplies."""
        versions = platform(self._head, now.declared.source.path)
        if role == "collection relation" and not versions.may_be_from(13):
            return False
        if role == "closure code":
            return before is not None and method in before.methods and method not in now.methods
        if method in now.methods or (before and method in before.methods):
            return True
        if role == "notification":
            return method in _CORE_CHANNELS and not now.unknown
        return not foreign(now)

    def _as_written(self, mention: NamedClass, member: str, before: Shape | None, now: Shape | None) -> Shape:
        """The base's class where it knows more than the payload does, as of a handler or a rename."""
        is_enum = mention.role == "enum"
        if before and before.declared.concrete and (before.declared.kind == "enum") == is_enum:
            has_case = is_enum and member in before.declared.cases
            if has_case or not now or mention.role in ("job", "middleware", "action"):
                return before
        [declared] = read_classes(Source("<payload>", encode(_sketch(mention, member))))
        return Shape(declared, self._head.codebase.shape)


def _sketch(mention: NamedClass, member: str) -> str:
    """The least that the writer must have declared. It is parsed and never run."""
    namespace, _, short = decode(mention.name).rpartition("\\")
    if mention.role == "enum":
        declaration = f"enum {short} {{ case {member}; }}"
    elif member and mention.role.endswith("relation"):
        declaration = (
            f"class {short} extends \\{names.MODEL} {{ function {member}() {{ $this->hasOne(); }} }}"
        )
    else:
        types = ("\\" + decode(name) if name else "" for name in mention.arguments)
        parameters = ", ".join(f"{type_} $given{at}" for at, type_ in enumerate(types))
        declaration = f"class {short} {{ {f'function {member}({parameters}) {{}}' if member else ''} }}"
    return f"<?php {f'namespace {namespace};' if namespace else ''} {declaration}"
