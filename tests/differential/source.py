"""A program as PHP files. The job's handle() records what it reads of each property, by label."""

import json

from tests.differential import dispatching
from tests.differential.blueprint import JOB, NOTHING, OBJECTS, STATUS, Case, Instance
from tests.differential.spelling import block, php_file

RESPELLED = {
    "7": "3 + 4",
    "0": "0x0",
    "60": "6 * 10",
    "2.5": "25e-1",
    "3.0": "3.00",
    "'csv'": '"csv"',
    "''": '""',
    "'pdf'": "'p' . 'df'",
    "true": "TRUE",
    "false": "FALSE",
    "null": "NULL",
    "['a', 'b']": "[0 => 'a', 1 => \"b\"]",
    "[]": "array()",
}


class Source:
    def __init__(self, program, number):
        self.program = program
        self.number = number
        self.namespace = f"App\\Pair{number}"

    def files(self):
        declarations = {}
        for role in self.program.classes:
            declarations |= self._family(role)
        if self.program.enum:
            declarations[self._name(STATUS)] = self._enum()
        if constants := [line for role in self.program.classes for line in self._foreign_constants(role)]:
            declarations[f"Defaults{self.number}"] = block(f"class Defaults{self.number}", constants)
        if self.program.dispatch:
            declarations |= dispatching.declarations(self.program, self._name(JOB), self.number)
        folder = f"app/Pair{self.number}"
        return {f"{folder}/{name}.php": php_file(self.namespace, text) for name, text in declarations.items()}

    def expression(self, instance):
        """Builds the object from outside its namespace."""
        return self._value(instance, f"\\{self.namespace}\\")

    def statement(self, job):
        """Sends the job as the program does."""
        if self.program.dispatch is None:
            return f"dispatch({self.expression(job)});"
        given = {label: value for label, value in job.arguments.items() if value is not NOTHING}
        values = ", ".join(f"'{label}' => {self.expression(value)}" for label, value in given.items())
        return f"(new \\{self.namespace}\\Sender{self.number})->send([{values}]);"

    def _name(self, role):
        return f"{(self.program.enum if role == STATUS else self.program.classes[role]).name}{self.number}"

    def _value(self, value, namespace=""):
        if isinstance(value, Case):
            return f"{namespace}{self._name(STATUS)}::{value.name}"
        if not isinstance(value, Instance):
            return json.dumps(value).replace('"', "'")
        arguments, calls = [], ""
        for prop in self.program.classes[value.role].properties:
            argument = value.arguments[prop.label]
            if prop.is_parameter:
                arguments.append(f"{prop.name}: {self._value(argument, namespace)}")
            elif argument is not NOTHING:
                calls += f"->{prop.setter}({self._value(argument, namespace)})"
        return f"(new {namespace}{self._name(value.role)}({', '.join(arguments)})){calls}"

    def _type(self, prop):
        names = [self._name(member) if member in (*OBJECTS, STATUS) else member for member in prop.type]
        return f"?{names[0]}" if names[1:] == ["null"] else "|".join(names)

    def _enum(self):
        backing = self.program.enum.backing
        value = {None: "", "int": " = {}", "string": " = 's{}'"}[backing]
        cases = [f"case {name}{value.format(place)};" for place, name in enumerate(self.program.enum.cases)]
        return block(f"enum {self._name(STATUS)}" + (f": {backing}" if backing else ""), cases)

    def _foreign_constants(self, role):
        return [
            f"const {role.upper()}_{prop.label.upper()} = {self._value(prop.default)};"
            for prop in self.program.classes[role].properties
            if prop.default is not NOTHING and prop.spelling == "foreign"
        ]

    def _family(self, role):
        """The class, with its parent and its trait if they have anything to declare."""
        owner = self.program.classes[role]
        name, parent = self._name(role), f"{owner.parent_prefix}{role}{self.number}"
        modifier = "readonly " if owner.readonly else ""
        heading = f"{'final ' if owner.final else ''}{modifier}class {name}"
        family, body, reads = {}, [], ["$seen = [];"]

        def living_in(*homes):
            return [prop for prop in owner.properties if prop.home in homes]

        if owner.serializes_models == "class":
            body.append("use SerializesModels;")
        if role == JOB and self.program.dispatch:
            body.append("use Dispatchable, Queueable;")
        if shared := living_in("trait"):
            trait = f"Has{role}Fields{self.number}"
            members = self._members(role, shared) + self._reader("sharedFields", shared)
            family[trait] = block(f"trait {trait}", members)
            body.append(f"use {trait};")
            reads.append("$seen += $this->sharedFields();")
        hidden = [prop for prop in living_in("parent") if prop.visibility == "private"]
        if living_in("parent", "both") or owner.serializes_models == "parent":
            members = ["use SerializesModels;"] if owner.serializes_models == "parent" else []
            members += [self._overridden(role, prop) for prop in living_in("both")]
            members += self._members(role, living_in("parent"))
            members += self._constructor(role, living_in("parent"), [])
            members += self._reader("baseFields", hidden)
            family[parent] = block(f"abstract {modifier}class {parent}", members)
            heading += f" extends {parent}"
            reads += ["$seen += $this->baseFields();"] if hidden else []
        body += self._members(role, living_in("class", "both"))
        body += self._constructor(role, owner.properties, living_in("parent"))
        visible = [prop for prop in owner.properties if prop not in shared + hidden]
        reads += [line for prop in visible for line in self._read(prop)]
        if role == JOB:
            heading += " implements ShouldQueue" if self.program.should_queue else ""
            body.append(block("public function handle(): void", [*reads, "record($seen);"]))
        else:
            body.append(block("public function fields(): array", [*reads, "return $seen;"]))
        return family | {name: block(heading, body + self._users(visible))}

    def _declaration(self, role, prop):
        implied = self.program.classes[role].readonly and prop.home != "trait"
        readonly = " readonly" if prop.readonly and not implied else ""
        return f"{prop.visibility}{readonly}{f' {self._type(prop)}' if prop.typed else ''} ${prop.name}"

    def _overridden(self, role, prop):
        defaults = [f" = {self._value(value)}" for value in self.program.constants(prop.type)]
        return f"{self._declaration(role, prop)}{defaults[0] if defaults else ''};"

    def _members(self, role, properties):
        lines, methods = [], []
        for prop in properties:
            default = ""
            if prop.default is not NOTHING:
                plain, constant = self._value(prop.default), prop.label.upper()
                lines += [f"const {constant} = {plain};"] if prop.spelling == "constant" else []
                spellings = {
                    "plain": plain,
                    "respelled": RESPELLED.get(plain, f"\\{self.namespace}\\{plain}"),
                    "constant": f"self::{constant}",
                    "foreign": f"Defaults{self.number}::{role.upper()}_{constant}",
                }
                default = f" = {spellings[prop.spelling]}"
            if prop.filled != "promoted":
                lines.append(f"{self._declaration(role, prop)}{default};")
            if prop.filled == "setter":
                heading = f"public function {prop.setter}({self._parameter_type(prop)} $value): static"
                methods.append(block(heading, [self._write(prop, "$value", prop.helpers), "return $this;"]))
            for depth in range(prop.helpers, 0, -1):
                helper = f"keep{prop.label.capitalize()}{depth}({self._parameter_type(prop)} $given)"
                methods.append(
                    block(f"private function {helper}: void", [self._write(prop, "$given", depth - 1)])
                )
        return lines + methods

    def _parameter_type(self, prop):
        return "mixed" if prop.cast else self._type(prop)

    def _write(self, prop, value, helpers):
        if helpers:
            return f"$this->keep{prop.label.capitalize()}{helpers}({value});"
        return f"$this->{prop.name} = {f'({prop.type[0]}) ' if prop.cast else ''}{value};"

    def _constructor(self, role, properties, inherited):
        parameters, passed, body = [], [], []
        for prop in sorted(properties, key=lambda prop: prop.parameter_default is not NOTHING):
            if not prop.is_parameter:
                continue
            parameter = f"{self._parameter_type(prop)} ${prop.name}"
            if prop in inherited:
                passed.append(f"${prop.name}")
            elif prop.filled == "assigned":
                body.append(self._write(prop, f"${prop.name}", prop.helpers))
            else:
                parameter = self._declaration(role, prop)
            optional = prop.parameter_default is not NOTHING
            parameters.append(parameter + (f" = {self._value(prop.parameter_default)}" if optional else ""))
        body = [f"parent::__construct({', '.join(passed)});", *body] if passed else body
        return [block(f"public function __construct({', '.join(parameters)})", body)] if parameters else []

    def _reader(self, method, properties):
        reads = [line for prop in properties for line in self._read(prop)]
        reader = block(f"protected function {method}(): array", ["$seen = [];", *reads, "return $seen;"])
        return [reader, *self._users(properties)] if properties else []

    def _read(self, prop):
        this, fallback = f"$this->{prop.name}", self._value(prop.fallback)
        assignment = {"??=": [f"{this} ??= {fallback};"], "overwritten": [f"{this} = {fallback};"]}
        if prop.filled == "worker":
            assignment["overwritten"] = [self._write(prop, fallback, prop.helpers)]
        guarded = {"??": f"({this} ?? {fallback})", "isset": f"(isset({this}) ? {this} : {fallback})"}
        value = guarded.get(prop.read, this)
        if not prop.typed:
            value = f"$this->use{prop.label.capitalize()}({value})"
        if prop.object_role:
            value += "?->fields()" if "null" in prop.type or prop.read != "plain" else "->fields()"
        elif "mixed" in prop.type:
            value = f"(is_object($any = {value}) && method_exists($any, 'fields') ? $any->fields() : $any)"
        return [*assignment.get(prop.read, []), f"$seen['{prop.label}'] = {value};"]

    def _users(self, properties):
        """Makes the worker rely on the type that an untyped property takes from its parameter."""
        users = []
        for prop in properties:
            if not prop.typed:
                guarded_object = prop.object_role and prop.read != "plain" and "null" not in prop.type
                type = f"{'?' if guarded_object else ''}{self._type(prop)}"
                heading = f"private function use{prop.label.capitalize()}({type} $value): {type}"
                users.append(block(heading, ["return $value;"]))
        return users
