"""How settings are declared, read and changed. Each package declares its own beside its code."""

from collections.abc import Collection, Iterator, Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Annotated, Any, TypeVar, get_args

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError
from pydantic.fields import FieldInfo

from vln_ros.core.errors import VlnError
from vln_ros.core.yaml_file import brief, read_yaml

S = TypeVar("S", bound="Section")
_MAX_KEY, _MAX_VALUE = 200, 4096  # Characters in a file.


class Section(BaseModel):
    """A frozen, validated group of settings. Values are bool, int, float or str, so each is also a ROS parameter."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    def walk(self, prefix: str = "") -> Iterator[tuple[str, Any, FieldInfo]]:
        """Each setting's dotted key, value and declaration."""
        for name, field in type(self).model_fields.items():
            value = getattr(self, name)
            if isinstance(value, Section):
                yield from value.walk(f"{prefix}{name}.")
            else:
                yield prefix + name, value, field

    def flat(self) -> dict[str, Any]:
        """The values by dotted key."""
        return {key: value for key, value, _ in self.walk()}

    def given(self) -> set[str]:
        """The dotted keys that a constructor or a change has set, even if it was to their defaults."""
        keys = set()
        for name in self.model_fields_set:
            value = getattr(self, name)
            keys |= {f"{name}.{key}" for key in value.given()} if isinstance(value, Section) else {name}
        return keys

    def changed(self: S, changes: Mapping[str, Any]) -> S:
        """A copy with other values, given by dotted key or nested. Strings are converted to each setting's type."""
        known, tree, given = self.flat(), self.model_dump(), self.given()
        choices = {key: {str(each).casefold(): each for each in get_args(f.annotation)} for key, _, f in self.walk()}
        for key, value in _flatten(changes):
            if key not in known:
                guess = "".join(f"; did you mean {match}?" for match in get_close_matches(key, known, n=1))
                raise VlnError(f"unknown setting {brief(repr(key))}{guess}")
            if isinstance(value, bool) and not isinstance(known[key], bool):  # YAML reads `off` and `no` as False.
                raise VlnError(f"setting {key}={value}: expected a value like {known[key]!r}")
            *sections, name = key.split(".")
            branch = tree
            for section in sections:
                branch = branch[section]
            if value is None and known[key] == "":
                continue  # As in `checkpoint:` with nothing after it.
            branch[name] = choices[key].get(str(value).casefold(), value)
            given.add(key)
        try:
            return self.model_validate(tree)._with_given(given)
        except ValidationError as error:
            fault = error.errors()[0]
            key, reason = ".".join(map(str, fault["loc"])), fault["msg"].removeprefix("Value error, ")
            subject = f"setting {key}={brief(repr(fault['input']))}" if key in known else f"settings {key}".strip()
            raise VlnError(f"{subject}: {reason}") from None

    def changed_by_file(self: S, path: Path) -> S:
        """A copy with the values of a YAML file."""
        changes = read_yaml(path, _DottedLoader) or {}
        if not isinstance(changes, dict):
            raise VlnError(f"{path}: expected lines of the form `key: value`")
        # A heading with all its lines commented out changes nothing.
        headings = {key.rpartition(".")[0] for key in self.flat()}
        try:
            return self.changed(
                {key: value for key, value in changes.items() if value is not None or key not in headings}
            )
        except (ValueError, VlnError) as error:
            raise VlnError(f"{path}: {brief(error, 300)}") from None

    def _with_given(self: S, keys: Collection[str]) -> S:
        """The same values, of which only these count as given."""
        values = dict(self)
        for name, value in values.items():
            if isinstance(value, Section):
                values[name] = value._with_given([key.partition(".")[2] for key in keys if key.startswith(f"{name}.")])
        return self.model_construct({key.partition(".")[0] for key in keys}, **values)


class _DottedLoader(yaml.SafeLoader):
    """Reads nested keys as dotted ones. PyYAML's own loader keeps only the last of two equal keys."""

    def construct_scalar(self, node: Any) -> Any:
        if len(text := super().construct_scalar(node)) > _MAX_VALUE:
            raise VlnError(f"line {node.start_mark.line + 1}: a value is over the limit of {_MAX_VALUE} characters")
        return text

    def dotted(self, node: yaml.Node) -> dict[str, Any]:
        if not isinstance(node, yaml.MappingNode):
            raise VlnError("expected lines of the form `key: value`")
        merged: dict[str, Any] = {}
        changes: dict[str, Any] = {}
        for name, content in node.value:
            given = self.construct_object(content, deep=True)
            if name.tag == "tag:yaml.org,2002:merge":
                for source in given if isinstance(given, list) else [given]:
                    if not isinstance(source, dict):
                        raise VlnError(f"line {name.start_mark.line + 1}: `<<` takes sections, such as *name")
                    merged.update({key: value for key, value in source.items() if key not in merged})
                continue
            for key, value in _flatten({self.construct_scalar(name): given}):
                if len(key) > _MAX_KEY:
                    raise VlnError(f"unknown setting {brief(repr(key))}")
                if changes.setdefault(key, value) != value:
                    raise VlnError(f"{key} is given twice, as {brief(repr(changes[key]))} and {brief(repr(value))}")
        return merged | changes


_DottedLoader.add_constructor(yaml.resolver.BaseResolver.DEFAULT_MAPPING_TAG, _DottedLoader.dotted)


def _flatten(tree: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in tree.items():
        if isinstance(value, Mapping):
            yield from _flatten(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", value


Device = Annotated[str, BeforeValidator(lambda name: name.casefold() if isinstance(name, str) else name)]


class RobotSettings(Section):
    """The body, which the agent and the simulator must agree on."""

    radius_m: float = Field(default=0.18, gt=0, le=2, description="Radius of the base.")
    height_m: float = Field(default=1.2, gt=0, le=3, description="Anything lower than this is an obstacle.")
    step_m: float = Field(default=0.05, gt=0, le=0.5, description="The base drives over anything lower than this.")
