"""Makes up client messages: valid, at the edge of valid, and broken.

It works from the types of `FROM_CLIENT` and of a room's requests, so any new one is covered.
"""

import functools
import json
import math

import msgpack
from pydantic import TypeAdapter

from hordehost_director.directors.waves.table import WaveTable
from hordehost_protocol.messages import FROM_CLIENT
from hordehost_protocol.wire.units import Names

NUMBERS = [0, 1, -1, 2, 255, 65536, 2**31 - 1, 2**31, -(2**31), 2**53, 2**63 - 1, 2**64 - 1]
NUMBERS += [0.5, -0.0, 1e-300, 5e-324, 1e7, 1e39, 1e308, -1e308, math.nan, math.inf, -math.inf]
TEXTS = ["", " ", ",", "\0", "\n", "é" * 64, "💀", "a" * 65, "1e999", "nan", "../..", "{0}%s", "-1"]
NESTING = 8


@functools.cache
def schema_of(hint):
    return TypeAdapter(hint).json_schema()


@functools.cache
def field_schemas(shape):
    return [TypeAdapter(hint).json_schema() for hint in shape.hints.values()]


class MessageGenerator:
    def __init__(self, random, vocabulary, actions):
        """`vocabulary` has a scenario's names, by what they are names of."""
        self.random, self._mild = random, False
        """A mild request has few extremes, so that even a large one may be granted."""
        self._actions = actions
        self._names = {what: sorted(names) for what, names in vocabulary.items() if names}
        self._words = sorted({name for names in self._names.values() for name in names})

    def chance(self, share):
        return self.random.random() < share

    def fields(self, shape):
        """A message's fields by name. They fit its types, though they may make no sense."""
        schemas = zip(shape.fields, field_schemas(shape), strict=True)
        return {
            field: shape.defaults[field]
            if field in shape.defaults and self.chance(0.4)
            else self._value(schema, schema, field, 0)
            for field, schema in schemas
        }

    def request(self):
        name, self._mild = self.random.choice(list(self._actions)), self.chance(0.5)
        schema = schema_of(self._actions[name])
        return {"action": name, "args": self._value(schema, schema, name, 0)}

    def _value(self, schema, root, field, depth):
        pick = self.random.choice
        if "$ref" in schema:
            return self._value(root["$defs"][schema["$ref"].rpartition("/")[2]], root, field, depth)
        if options := schema.get("anyOf") or schema.get("oneOf"):
            return self._value(pick(options), root, field, depth)
        if "enum" in schema or "const" in schema:
            return pick(schema.get("enum") or [schema["const"]])
        kind = pick(kind) if isinstance(kind := schema.get("type"), list) else kind
        if kind in ("integer", "number"):
            return self._number(schema, whole=kind == "integer")
        if kind in ("array", "object"):
            make = self._array if kind == "array" else self._object
            return make(schema, root, field, depth + 1) if depth < NESTING else None
        if kind is None and field == "waves":
            return self._value(schema_of(WaveTable), schema_of(WaveTable), "", 0)
        if kind == "string":
            return self._text(schema, field)
        return {"null": None, "boolean": self.chance(0.5)}[kind] if kind else self.junk()

    def _number(self, schema, whole):
        step = 1 if whole else 1e-9
        low = schema.get("minimum", schema.get("exclusiveMinimum", -(2**62)) + step)
        high = schema.get("maximum", schema.get("exclusiveMaximum", 2**62) - step)
        near = self.random.uniform(-1, 1) * 10 ** self.random.choice([0, 0.5, 1, 1, 2, 3, 5, 9])
        value = self.random.choice([low, high, near, abs(near), abs(near), abs(near)])
        if self._mild and self.chance(0.85):
            value = self.random.uniform(0, self.random.choice([1, 5, 30]))
        value = min(max(value, low), high)
        return int(value) if whole else float(value)

    def _text(self, schema, field):
        if least := schema.get("minLength", 0) // 16:
            return self.random.choice("abc") * 16 * least
        fitting = self._names.get(f"{field}s") or self._names.get(field)
        if field in ("enemy", "enemies"):
            fitting = self._names["kinds"]
        return self.random.choice(TEXTS if self.chance(0.05) else fitting or self._words)

    def _array(self, schema, root, field, depth):
        if items := schema.get("prefixItems"):
            return [self._value(item, root, field, depth) for item in items]
        count = self.random.choice([1, 2] if self._mild else [0, 1, 2, 3, 40 if depth == 1 else 4])
        count = min(max(count, schema.get("minItems", 0)), schema.get("maxItems", count))
        return [self._value(schema.get("items", {}), root, field, depth) for _ in range(count)]

    def _object(self, schema, root, field, depth):
        required, known = schema.get("required", ()), schema.get("properties", {})
        wanted = [
            name for name in known if name in required or self.chance(min(0.5, 2 / len(known)))
        ]
        lists = [name for name in known if known[name].get("type") == "array"]
        if self._mild and lists and not set(lists) & set(wanted):
            wanted.append(self.random.choice(lists))
        if isinstance(other := schema.get("additionalProperties"), dict) and not known:
            known = {self._text({}, field): other for _ in range(self.random.randrange(3))}
            wanted = list(known)
        return {name: self._value(known[name], root, name, depth) for name in wanted}

    def junk(self, depth=0):
        pick = self.random.choice
        match self.random.randrange(8 if depth < 3 else 5):
            case 0 | 1:
                return pick(NUMBERS)
            case 2 | 3:
                return pick(pick([TEXTS, self._words]))
            case 4:
                return pick([None, True, False, b"\xff", msgpack.ExtType(1, b"")])
            case 5:
                return [self.junk(depth + 1) for _ in range(pick([0, 1, 3]))]
            case 6:
                return {pick([*TEXTS, b"k"]): self.junk(depth + 1) for _ in range(pick([0, 1, 2]))}
        return functools.reduce(lambda inner, _: [inner], range(pick([5, 12, 14, 16, 200])), 0)

    def spoil(self, value):
        """The same, with junk in one place."""
        if not (isinstance(value, dict | list) and value) or self.chance(0.1):
            return self.junk()
        copy = value.copy()
        key = self.random.choice(list(copy) if isinstance(copy, dict) else range(len(copy)))
        copy[key] = self.spoil(copy[key])
        return copy

    def encode(self, shape, fields, as_json, spoilt):
        """The bytes to send. `spoilt` ones have junk for a value, or damage."""
        if as_json:
            message = {"type": shape.name, **shape.to_named(list(fields.values()), Names())}
        else:
            message = [shape.code, *fields.values()]
        damaged = spoilt and self.chance(0.3)
        message = self.spoil(message) if spoilt and not damaged else message
        data = _to_json(message) if as_json else msgpack.packb(message)
        return self._damage(data) if damaged else data

    def _damage(self, data):
        at, noise = (
            self.random.randrange(len(data)),
            self.random.randbytes(self.random.randint(1, 4)),
        )
        head, tail = data[:at], data[at:]
        return self.random.choice(
            [head, head + noise + tail, head + noise + tail[len(noise) :], noise]
        )

    def shape(self):
        """Most traffic is inputs and requests, and they reach the furthest."""
        name = self.random.choice(["input", "request", "request", None, None])
        return FROM_CLIENT.by_name[name or self.random.choice(list(FROM_CLIENT.by_name))]


def _to_json(message):
    return json.dumps(message, skipkeys=True, default=repr).encode()
