"""The JSON Schema of a scenario file: the models' own, widened by the short forms of YAML."""

from functools import reduce
from operator import or_
from typing import Any

from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from hordehost_director.directors.registry import DIRECTOR_SETTINGS
from hordehost_director.directors.waves.table import WaveTable
from hordehost_director.scenario.fields import CommaList
from hordehost_director.scenario.model import Scenario, read_director


class _AsWritten(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def function_before_schema(
        self, schema: core_schema.BeforeValidatorFunctionSchema
    ) -> JsonSchemaValue:
        written = super().function_before_schema(schema)
        if schema["function"]["function"] is CommaList.func:
            return {"anyOf": [written, {"type": "string"}]}
        return written

    def function_plain_schema(
        self, schema: core_schema.PlainValidatorFunctionSchema
    ) -> JsonSchemaValue:
        if schema["function"]["function"] is not read_director:
            return super().function_plain_schema(schema)
        any_director = reduce(or_, DIRECTOR_SETTINGS.values())
        return self.generate_inner(TypeAdapter(any_director).core_schema)

    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        written, model = super().model_schema(schema), schema["cls"]
        # A `name` is filled in before the model sees it.
        written["required"] = [field for field in written.get("required", []) if field != "name"]
        if model.accepts_camel_case:
            fields = written["properties"]
            fields |= {_camel_case(field): fields[field] for field in fields}
        if not model.short_form:
            return written
        forms = [written, written["properties"][model.short_form]]
        if model is WaveTable:
            wrapped = {"contract": {"type": "string"}, "values": {"anyOf": [*forms]}}
            forms += [{"type": "object", "properties": wrapped, "required": ["values"]}]
            forms += [{"type": "string", "description": "The path of a file that holds one."}]
        return {"anyOf": forms, "description": written["description"]}


def _camel_case(field: str) -> str:
    first, *rest = field.split("_")
    return first + "".join(map(str.title, rest))


def scenario_schema() -> dict[str, Any]:
    schema = Scenario.model_json_schema(schema_generator=_AsWritten)
    return {"$schema": _AsWritten.schema_dialect, **schema}
