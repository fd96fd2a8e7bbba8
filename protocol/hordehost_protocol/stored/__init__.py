"""Data that outlives a release. docs/architecture.md says how to change what is stored."""

from hordehost_protocol.stored.formats import Fields, Format, FormatError, reading
from hordehost_protocol.stored.objects import Persistent, Saved
from hordehost_protocol.stored.values import restored, saved
