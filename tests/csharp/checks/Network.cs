using System;
using System.Collections.Generic;
using System.Linq;
using System.Threading;
using Hordehost;
using static Live;
using static Program;

/// <summary>Against a real host of test_hosts.py's busy scenario with poses, and of one with a range.</summary>
internal static class Network
{
    /// <summary>An honest game, which runs in a circle and checks that it hears each event once.</summary>
    private static Client Playing(string roomUrl, ClientOptions options)
    {
        var client = new Client(roomUrl, options);
        long seq = 0;
        var feet = default(Vec3);
        int placed = 0, steps = 0;
        client.Events.Any += e => Same(seq == 0 ? seq = e.Stamp.Seq : ++seq, e.Stamp.Seq);
        client.Placed += at => { feet = at; Same(1, ++placed); };
        client.Drive = () => new Controls { Position = feet += new Vec3(MathF.Cos(++steps / 8f), 0, MathF.Sin(steps / 8f)) * 0.15f, Fire = true };
        client.DescribeView = view =>
        {
            foreach (var enemy in client.Room.Enemies) view.Add(enemy.Id, enemy.Kind, enemy.Spawn.Position, enemy.DrawnPosition);
        };
        return Joined(client);
    }

    private static Client OnLane(Client client) => Until(client, () => client.UsesDatagrams);

    private static Client Play(Client client, int ticks)
    {
        var end = client.Room.Tick + ticks;
        return Until(client, () => client.Room.Tick >= end);
    }

    private static void AssertWell(Client client) =>
        Same("0 True False", $"{client.Stats.Reconnects} {client.Stats.Digests > 0} {client.Report["counts"].Fields.Any(count => count.Value.AsInt() > 0)}");

    public static void Play_goes_on_at_20_percent_loss_with_requests_of_any_length(string url)
    {
        var options = new ClientOptions();
        var relay = new Relay(url, options);
        var client = OnLane(Playing(url + "/rooms/lossy", options));
        var replies = new List<int>();
        relay.Loss = 0.2f;
        foreach (var length in new[] { 10, 3000, 12000, 10 })
            client.Request("no_such_action", Value.Map().With("text", new string('x', length)), reply => replies.Add(length));

        Until(Play(client, 160), () => replies.Count == 4);

        AssertWell(client);
        Same("10 3000 12000 10 True True", $"{string.Join(" ", replies)} {relay.Up > 120} {relay.Down > 120}");
    }

    public static void It_falls_back_when_datagrams_stop_and_returns_from_a_new_address(string url)
    {
        var options = new ClientOptions();
        var relay = new Relay(url, options);
        var client = Play(OnLane(Playing(url + "/rooms/dark", options)), 10);

        relay.Loss = 1;
        Same(false, Play(client, 40).UsesDatagrams);
        relay.MovesAddress = true;
        relay.Loss = 0;
        var before = relay.Down;
        Until(OnLane(client), () => relay.Down > before + 40);

        AssertWell(client);
    }

    public static void Datagrams_are_acknowledged_while_the_game_is_busy(string url)
    {
        var options = new ClientOptions();
        var relay = new Relay(url, options);
        var client = Play(OnLane(Playing(url + "/rooms/busy", options)), 10);
        var before = relay.Down;

        for (var end = MessageQueue.Now() + 3; MessageQueue.Now() < end; Thread.Sleep(20)) Same(true, client.UsesDatagrams);

        Same(true, relay.Down > before + 40);
        AssertWell(Play(client, 80));
    }

    public static void The_lane_finds_its_host_by_name(string url) =>
        Same(true, Play(OnLane(Playing(url.Replace("127.0.0.1", "localhost") + "/rooms/named", new ClientOptions())), 30).UsesDatagrams);

    public static void Play_stays_on_the_websocket_if_asked_or_if_no_datagram_passes(string url)
    {
        var blocked = new ClientOptions();
        var relay = new Relay(url, blocked) { Loss = 1 };
        foreach (var options in new[] { blocked, new ClientOptions { WebSocketOnly = true } })
            using (var client = Play(Playing(url + "/rooms/plain", options), 50))
            {
                Same(false, client.UsesDatagrams);
                AssertWell(client);
            }
        Same(true, relay.Up > 0);
    }

    public static void A_view_with_a_range_has_the_near_enemies_of_the_exact_stream(string url)
    {
        var client = Playing(url + "/rooms/near", new ClientOptions { Scenario = "near" });
        var exact = new Client(url + "/rooms/near", new ClientOptions { ExactStream = true });
        var truths = new Dictionary<int, Dictionary<int, Vec3>>();
        var shown = new HashSet<int>(client.Room.Enemies.Keys);
        var errorsM = new List<float>();
        var entered = 0;
        exact.Room.Ticked += () => truths[exact.Room.Tick] = exact.Room.Enemies.ToDictionary(enemy => enemy.Id, enemy => enemy.Position);
        client.Room.EnemyAdded += enemy => Same(true, shown.Add(enemy.Id));
        client.Room.EnemyRemoved += enemy => Same(true, shown.Remove(enemy.Id));
        client.Room.EnemyEntered += enemy => entered++;
        client.Room.Ticked += () =>
        {
            exact.Poll();
            if (!truths.TryGetValue(client.Room.Tick, out var truth)) return;
            foreach (var real in truth)
            {
                var awayM = (real.Value - client.Me.Position).Length;
                if (awayM < 4.9 || awayM > 5.6) Same(awayM < 5, shown.Contains(real.Key));
                if (shown.Contains(real.Key)) errorsM.Add((client.Room.Enemies[real.Key].Position - real.Value).Length);
            }
        };

        // The pause lets the exact stream's frame come first.
        for (; entered < 3 || errorsM.Count < 200; Play(client, 1)) Thread.Sleep(100);

        AssertWell(client);
        Same(true, errorsM.Count(errorM => errorM > 0.031) <= errorsM.Count / 100);
    }
}
