"""What happens in a match. Every player gets every event, once and in order."""

from hordehost_protocol.events.body_blocking import *
from hordehost_protocol.events.bots import *
from hordehost_protocol.events.combat import *
from hordehost_protocol.events.doors import *
from hordehost_protocol.events.enemies import *
from hordehost_protocol.events.objects import *
from hordehost_protocol.events.party import *
from hordehost_protocol.events.rules import *
from hordehost_protocol.events.runs import *
from hordehost_protocol.events.senses import *
from hordehost_protocol.events.shots import *
from hordehost_protocol.events.spawning import *
from hordehost_protocol.events.specials import *
from hordehost_protocol.events.statuses import *
from hordehost_protocol.events.stream import *
