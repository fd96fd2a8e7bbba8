"""What the Python client makes of the addresses and options that it is given."""

import pytest

from hordehost_client import Client, ClientError, QuickJoin, list_rooms
from hordehost_client.meshes import download_mesh
from tests.rig.audit import BUSY

HOST = "ws://127.0.0.1:1"


@pytest.mark.parametrize(
    ("url", "room"),
    [
        (HOST, "den"),
        (f"{HOST}/rooms/den", None),
        (f"{HOST}/rooms/den/", "den"),
        ([f"{HOST}/", "ws://127.0.0.1:2/rooms/den"], None),
    ],
)
def test_a_room_is_named_by_itself_or_in_an_address(url, room):
    client = Client(url, room)

    assert (client.url, client.room) == (HOST, "den")


@pytest.mark.parametrize(
    ("url", "room", "cause"),
    [
        (HOST, None, "give a room"),
        ([], "den", "give the address of a host"),
        (f"{HOST}/rooms/den", "pit", "names the room 'den'"),
        (f"{HOST}/rooms/den", QuickJoin(), "names the room 'den'"),
        ([f"{HOST}/rooms/den", f"{HOST}/rooms/pit"], None, "different rooms: den, pit"),
        (f"{HOST}/rooms/my den", None, "is no room name"),
    ],
)
def test_an_unclear_room_is_refused(url, room, cause):
    with pytest.raises(ClientError, match=cause):
        Client(url, room)


async def test_a_games_own_headers_reach_the_host_on_sockets_and_downloads(site):
    host = await site.host(BUSY, "--allow-origin", "https://game.example")
    url = f"{host.url}/rooms/den"
    ours, theirs = {"Origin": "https://game.example"}, [("Origin", "https://other.example")]

    async with Client(url, extra_headers=ours) as client:
        assert await client.fetch_mesh()
    with pytest.raises(ClientError, match="403"):
        download_mesh(host.url, client.replica.scenario["mesh"], None, dict(theirs))
    with pytest.raises(ClientError, match="HTTP 403"):
        await list_rooms(url, extra_headers=theirs, connect_timeout=0.5)
