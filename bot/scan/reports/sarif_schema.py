"""The parts of SARIF 2.1.0 that are read. The decoder skips the rest without building it.

Tools write null where the standard wants a property left out, so nearly everything may be None.
"""

import msgspec


class Part(msgspec.Struct, rename="camel", frozen=True, gc=False):
    pass


class Message(Part, frozen=True):
    text: str | None = None
    markdown: str | None = None
    id: str | None = None
    arguments: tuple[str | int | float | None, ...] | None = None


class ArtifactLocation(Part, frozen=True):
    uri: str | None = None
    uri_base_id: str | None = None
    index: int | None = None


class Artifact(Part, frozen=True):
    location: ArtifactLocation | None = None


class Region(Part, frozen=True):
    start_line: int | None = None
    start_column: int | None = None
    end_line: int | None = None
    end_column: int | None = None
    snippet: Message | None = None


class PhysicalLocation(Part, frozen=True):
    artifact_location: ArtifactLocation | None = None
    region: Region | None = None
    context_region: Region | None = None


class LogicalLocation(Part, frozen=True):
    name: str | None = None
    fully_qualified_name: str | None = None


class Location(Part, frozen=True):
    physical_location: PhysicalLocation | None = None
    logical_locations: tuple[LogicalLocation, ...] | None = None


class Configuration(Part, frozen=True):
    level: str | None = None


class Rule(Part, frozen=True):
    id: str | None = None
    short_description: Message | None = None
    default_configuration: Configuration | None = None
    message_strings: dict[str, Message] | None = None


class Reference(Part, frozen=True):
    id: str | None = None
    index: int | None = None
    tool_component: "Reference | None" = None


class Component(Part, frozen=True):
    name: str | None = None
    version: str | None = None
    semantic_version: str | None = None
    rules: tuple[Rule, ...] | None = None
    global_message_strings: dict[str, Message] | None = None


class Tool(Part, frozen=True):
    driver: Component = Component()
    extensions: tuple[Component, ...] | None = None


class Suppression(Part, frozen=True):
    status: str | None = None


class Replacement(Part, frozen=True):
    deleted_region: Region = Region()
    inserted_content: Message | None = None


class ArtifactChange(Part, frozen=True):
    artifact_location: ArtifactLocation | None = None
    replacements: tuple[Replacement, ...] | None = None


class Fix(Part, frozen=True):
    artifact_changes: tuple[ArtifactChange, ...] | None = None


class Result(Part, frozen=True):
    """A result, or a notification, which has the same shape as far as it is read."""

    rule_id: str | None = None
    rule_index: int | None = None
    rule: Reference | None = None
    kind: str | None = None
    level: str | None = None
    message: Message | str | None = None
    locations: tuple[Location, ...] | None = None
    analysis_target: ArtifactLocation | None = None
    suppressions: tuple[Suppression, ...] | None = None
    baseline_state: str | None = None
    fixes: tuple[Fix, ...] | None = None


class Override(Part, frozen=True):
    descriptor: Reference = Reference()
    configuration: Configuration = Configuration()


class Invocation(Part, frozen=True):
    execution_successful: bool | None = None
    rule_configuration_overrides: tuple[Override, ...] | None = None
    tool_configuration_notifications: tuple[Result, ...] | None = None


class Provenance(Part, frozen=True):
    mapped_to: ArtifactLocation | None = None


class Run(Part, frozen=True):
    tool: Tool = Tool()
    results: tuple[Result, ...] | None = None  # None says that the tool failed to produce any.
    artifacts: tuple[Artifact, ...] | None = None
    invocations: tuple[Invocation, ...] | None = None
    original_uri_base_ids: dict[str, ArtifactLocation] | None = None
    version_control_provenance: tuple[Provenance, ...] | None = None


class Log(Part, frozen=True):
    version: str | None = None
    runs: tuple[Run, ...] | None = None
