using System;
using System.Diagnostics;
using System.Linq;
using System.Threading;
using System.Threading.Tasks;
using Hordehost;
using static Program;

/// <summary>Against a real host that takes poses, asks for tickets and has the rules of test_hosts.py.</summary>
internal static class Live
{
    private static ClientOptions Options(string ticket, bool spectate = false) =>
        new ClientOptions { FetchTicket = () => Task.Run(() => ticket), Spectate = spectate, ConnectTimeout = TimeSpan.FromSeconds(40) };

    internal static Client Until(Client client, Func<bool> done)
    {
        for (var watch = Stopwatch.StartNew(); !done(); Thread.Sleep(5))
        {
            if (client.Error != null) throw client.Error;
            if (watch.Elapsed.TotalSeconds > 60) throw new TimeoutException();
            client.Poll();
        }
        return client;
    }

    internal static Client Joined(Client client) => Until(client, () => client.Status == ClientStatus.Playing);
    internal static string Refusal(Client client) => Until(client, () => client.Error != null).Error.Code;

    /// <summary>The one public room. A list may be a second old, so it asks until the room is in it.</summary>
    private static RoomListing Listed(Lobby lobby, Client member)
    {
        var search = lobby.List();
        Until(member, () =>
        {
            if (!search.Poll()) return false;
            if (search.Error != null) throw search.Error;
            if (search.Rooms.Count > 0) return true;
            Thread.Sleep(50);
            search = lobby.List();
            return false;
        });
        return search.Rooms.Single();
    }

    public static void Friends_meet_by_code_and_by_quick_join_and_one_watches(string url, string a, string b, string c)
    {
        var ann = Joined(new Lobby(url, Options(a)).Create(isPublic: true, seats: 2));
        var fan = Joined(new Lobby(url, Options(c, spectate: true)).Join($" {ann.Code.ToLowerInvariant()} "));
        var bob = Joined(new Lobby(url, Options(b)).QuickJoin());
        Same($"{ann.Code} 1 ", $"{bob.Code} {bob.Seat} {fan.Seat}");
        var listed = Listed(new Lobby(url, Options(c)), ann);
        Same($"{url}/rooms/{ann.RoomName}", listed.RoomUrl);
        Same("unknown_code", Refusal(new Lobby(url, Options(c)).Join("x")));
        Same("ticket_required", Refusal(new Lobby(url).Join(ann.Code)));
        Until(fan, () => fan.Room.Players.Count == 2);
        bob.Dispose();
        Until(fan, () => fan.Room.Players.Count == 1);
        Same(0, Joined(new Client(listed.RoomUrl, new ClientOptions { Token = ann.Token })).Seat);
        Same("replaced", Refusal(ann));
    }

    public static void Requests_and_notices_come_once_and_in_order_across_a_cut(string url, string a, string b, string c)
    {
        ITransport socket = null;
        var options = Options(a);
        options.Transport = (address, subprotocol) => socket = new WebSocketTransport(address, subprotocol);
        var client = new Client(url + "/rooms/burst", options);
        int replies = 0, notices = 0;
        client.Notice += notice => Same(++notices, notice.Data["number"].AsInt());
        for (var number = 1; number <= 100; number++)
            client.Request("count", Value.Map().With("number", number), reply => Same($"{++replies} ", $"{reply.Result} {reply.Reason}"));
        Until(client, () => replies > 20);
        socket.Dispose();
        Until(client, () => replies == 100 && notices == 100);
        Same(true, client.Stats.Reconnects > 0);
    }

    public static void Poses_move_the_player_and_a_wild_one_is_overruled(string url, string a, string b, string c)
    {
        var client = new Client(url + "/rooms/poses", Options(a));
        var feet = default(Vec3);
        var placed = 0;
        client.Placed += at => { feet = at; placed++; };
        client.Drive = () => new Controls { Position = feet += new Vec3(-0.1f, 0, 0) };
        Until(client, () => client.Me?.Position.X < -3);
        Same(1, placed);
        feet = new Vec3(500, 0, 0);
        Until(client, () => placed == 2);
    }

    public static void The_host_finds_what_a_game_shows_wrongly(string url, string a, string b, string c)
    {
        var client = new Client(url + "/rooms/view", Options(a));
        client.DescribeView = view => view.Add(0, "grunt", default(Vec3), default(Vec3));
        Until(client, () => client.Report["problems"].Items.Any(problem => problem["kind"].AsString() == "peer_spawned"));
    }

    public static void A_game_that_stops_polling_keeps_its_socket_and_misses_nothing(string url, string a, string b, string c)
    {
        var client = Joined(new Client(url + "/rooms/load", Options(a)));
        long seq = 0;
        client.Events.Any += e => Same(seq == 0 ? seq = e.Stamp.Seq : ++seq, e.Stamp.Seq);
        var tick = client.Room.Tick;
        Thread.Sleep(8000); // Longer than a host waits for the answer to a websocket ping.
        Until(client, () => client.Room.Tick > tick + 170);
        Same("0 True", $"{client.Stats.Reconnects} {seq > 0}");
        Same("True", string.Join(" ", client.Room.Enemies.Where(each => each.State != EnemyState.Entering).Select(each => each.HasArrived).Distinct()));
    }

    public static void A_domain_with_a_live_client_can_be_unloaded(string url, string a, string b, string c)
    {
        var watcher = Joined(new Client(url + "/rooms/reload", Options(a)));
        var domain = AppDomain.CreateDomain("scripts");
        domain.ExecuteAssembly(typeof(Live).Assembly.Location, new[] { nameof(Live), nameof(JoinAndForget), url + "/rooms/reload", b });
        AppDomain.Unload(domain);
        Until(watcher, () => watcher.Room.Players.Any(player => player.State == PlayerState.Away));
    }

    public static void JoinAndForget(string url, string ticket) => Joined(new Client(url, Options(ticket)));
}
