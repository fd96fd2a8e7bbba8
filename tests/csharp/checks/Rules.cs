using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using Hordehost;
using static Program;
using static Rig;

internal static class Rules
{
    private static Rig Playing(params int[] enemies) => new Rig().Welcome().Snapshot(enemies).Wait();
    private static string Seqs(Value[] messages) => string.Join(" ", messages.Select(message => message[1]));

    public static void A_snapshot_announces_only_what_differs() =>
        Same("+1 +2 !1 !2 -1 +3 !3", Playing(1, 2).Snapshot(2, 3).Wait().Heard);

    public static void A_transformed_enemy_is_announced_anew_whether_by_an_event_or_a_snapshot()
    {
        var rig = Playing(1).Frame(11, 2, 6, L(63, 1, 1, 250, 80)).Wait();
        var enemy = rig.Client.Room.Enemies[1];
        Same("+1 !1 -1 +1 !1 brute 80", $"{rig.Heard} {enemy.Kind} {enemy.MaxHealth}");
        Same("+1 !1 -1 +1 !1 -1 +1 !1 grunt", $"{rig.Snapshot(1).Wait().Heard} {enemy.Kind}");
    }

    public static void A_telegraph_of_the_rules_is_kept_until_it_ends()
    {
        var rig = Playing().Frame(11, 1, 6, L(24, -1, 0, false, L(0, 0, 0), L(0, 0, 0), 300, 100, 31)).Wait();
        Same(31, rig.Client.Room.Telegraphs[-1].LandsTick);
        Same(0, rig.Frame(12, 1, 7, L(25, -1, true)).Wait().Client.Room.Telegraphs.Count);
    }

    public static void A_grabbed_player_is_dragged_smoothly_and_placed_once_the_screen_has_caught_up()
    {
        var rig = new Rig().Welcome(movement: "poses").Snapshot().Wait();
        var tick = 11;
        for (; tick < 30; tick++) rig.Frame(tick, 1).Wait(0.05);
        var shown = new List<float> { rig.Client.Me.DrawnPosition.X + 1 };
        rig.Client.Input(new Controls { Position = new Vec3(shown[0], 0, 0) });
        rig.Client.Dragged += at => shown.Add(at.X);
        rig.Client.Placed += at => rig.Log.Add($"{rig.Client.Room.DrawnTick >= 45} {at.X}");
        rig.Frame(tick++, 1, 6, L(61, 1, 0, "pull", Value.Null)).Wait(0.05);
        for (; tick < 45; tick++) rig.Frame(tick, 1, 6).Wait(0.05);
        rig.Frame(tick++, 1, 8, L(62, 1, 0, "time", Value.Null), L(64, 0, "state", 2, 1, 20, 0, 35, 0, 0, 0, 0, 5)).Wait();
        Same("True ", $"{rig.Client.IsDragged} {rig.Heard}");
        for (; tick < 50; tick++) rig.Frame(tick, 1, 8).Wait(0.05);
        Same("False True 35", $"{rig.Client.IsDragged} {rig.Heard}");
        // The rig's bodies go 20 cm in each of its polls.
        Same(true, shown.Count > 50 && shown.Zip(shown.Skip(1), (a, b) => Math.Abs(b - a)).Max() < 0.25);
    }

    public static void After_a_rewind_an_id_is_another_enemy() =>
        Same("+1 !1 -1 +1 !1", Playing(1).Cut().Welcome(rewound: true).Snapshot(1).Wait().Heard);

    public static void A_tick_past_the_kept_one_is_a_rewind()
    {
        Same("+1 !1", Playing(1).Cut().Welcome(epoch: 2, keptTick: 10).Snapshot(1).Wait().Heard);
        Same("+1 !1 -1 +1 !1", Playing(1).Cut().Welcome(epoch: 2, keptTick: 9).Snapshot(1).Wait().Heard);
    }

    public static void Objects_are_announced_once_whether_they_come_as_events_or_in_a_snapshot()
    {
        var rig = Playing();
        var room = rig.Client.Room;
        room.ObjectAdded += it => rig.Log.Add($"+{it.Id}");
        room.ObjectRemoved += it => rig.Log.Add($"-{it.Id}");
        Func<int, Value> placed = id => L(113, id, 0, L(0, 0, 0), 0, 9, Value.Null);
        rig.Frame(11, 1, 8, placed(1), placed(2), L(115, 2, L(0, 0, 0), L(400, 0, 0), 0, 11, 15)).Wait();
        room.DrawnTick = 12;
        Same(new Vec3(1, 0, 0), room.Objects[2].DrawnPosition);

        var listed = L(120, 0, L(2, 3), L(400, 0, 0, 0, 0, 50), L());
        rig.Say(L(2, 12, 8, 0, L(0), L(listed), L()), new byte[44]).Wait();
        Same(new Vec3(0, 0, 0.5f), room.Objects[3].Position);
        Same("+1 +2 -1 +3 -2 -3", rig.Frame(13, 0, 10, L(114, 2, 0), L(121, 1)).Wait().Heard);
    }

    public static void An_event_that_comes_twice_is_heard_once()
    {
        var rig = Playing();
        rig.Client.Events.PlayerAway += e => rig.Log.Add($"{e.Stamp.Seq}");
        Same("6 7", rig.Frame(11, 1, 6, L(11, 0)).Frame(12, 1, 7, L(11, 0), L(11, 0)).Wait().Heard);
    }

    public static void A_status_is_kept_until_it_ends_or_its_enemy_dies_or_a_snapshot_lacks_it()
    {
        var rig = Playing(1, 2);
        var room = rig.Client.Room;
        Func<string> held = () => $"{room.Players[0].Statuses.Count} {room.Enemies[1].Statuses.Count} {room.Enemies[2].Statuses.Count}";
        rig.Frame(11, 3, 8, L(57, 0, 0, 1, 99, 1), L(56, 1, 0, 2, Value.Null, 0), L(56, 2, 0, 1, 99, 0)).Wait();
        Same("1 1 1 2", $"{held()} {room.Enemies[1].Statuses["grunt"].Stacks}");
        rig.Frame(12, 3, 10, L(56, 1, 0, 0, 12, 0), L(4, 2, 0, 0)).Wait();
        Same("1 0 0", held());
        rig.Snapshot(1, 2).Wait();
        Same("0 0 0", held());
    }

    public static void A_lure_lasts_until_its_event_or_a_snapshot_that_lacks_it()
    {
        var rig = Playing().Frame(11, 1, 8, L(54, 1, L(0, 0, 0), 900, 99), L(54, 2, L(0, 0, 0), 900, 99), L(55, 1)).Wait();
        Same("2", string.Join(" ", rig.Client.Room.Lures.Keys));
        Same(0, rig.Snapshot().Wait().Client.Room.Lures.Count);
    }

    public static void A_body_is_drawn_between_two_ticks_and_turns_the_short_way()
    {
        var rig = Playing(1);
        for (var tick = 11; tick <= 16; tick++) rig.Frame(tick, 2);
        var room = rig.Wait().Client.Room;
        room.DrawnTick = 15.5;
        Same(new Vec3(5.5f, 0, 0), room.Enemies[1].DrawnPosition);
        Same(255.5f * 360 / 256, room.Enemies[1].DrawnFacing);
    }

    public static void A_player_who_is_put_somewhere_is_not_drawn_on_the_way()
    {
        foreach (var reason in new[] { "respawn", "teleport", "knockback" })
        {
            var moved = L(64, 0, reason, 2, 0, 20, 0, 2, 0, 0, 0, 0, 5);
            var room = Playing().Frame(11, 1).Frame(12, 1, 6, moved).Frame(13, 1, 6).Wait().Client.Room;
            Func<double, float> drawn = tick => { room.DrawnTick = tick; return 100 * room.Players[0].DrawnPosition.X; };
            Same($"50 {(reason == "knockback" ? 150 : 100)} 200 250", string.Join(" ", new[] { 10.5, 11.5, 12, 12.5 }.Select(drawn)));
        }
    }

    public static void An_enemy_that_is_suddenly_far_away_is_not_drawn_on_the_way()
    {
        // The motion's code for x is 3, and the cells' second number adds 997 to it: 5 m more in this tick.
        var room = Playing(1).Say(L(0, 11, 5, L(), L(0)), new byte[] { 0xD0, 0xFC, 0x01 }, new byte[] { 0, 3 }).Wait().Client.Room;
        room.DrawnTick = 10.5;
        Same("6 0", $"{room.Enemies[1].Position.X} {room.Enemies[1].DrawnPosition.X}");
    }

    public static void A_joiner_hears_its_greeting_once_the_room_is_known_and_nothing_twice()
    {
        var rig = new Rig();
        var events = rig.Client.Events;
        rig.Client.Joined += () => events.Custom += e => rig.Log.Add($"{e.Name}:{rig.Client.Room.Players[0].Name}");
        events.Spawned += e => rig.Log.Add("spawned");
        events.Any += e => rig.Log.Add($"#{e.Stamp.Seq}");
        var spawned = L(Spawn(1).Items.Prepend(0).ToArray());
        rig.Welcome().Say(0, 10, 5, L(L(96, "hello", Value.Map()), spawned), L(), Value.Null, Value.Null).Wait();
        Same(5, rig.Cut().Last.Sent[0][6].AsInt());
        Same("+1 !1 hello:Ann #4 #5 #6", rig.Welcome().Snapshot(1).Frame(11, 2, 6, L(11, 0)).Wait().Heard);
    }

    public static void The_drawn_tick_runs_evenly_through_jitter()
    {
        var rig = Playing();
        var random = new Random(1);
        for (int step = 0, tick = 11, due = 0; step < 600; step++)
        {
            if (step >= due)
            {
                rig.Frame(tick++, 1);
                due = 5 * (tick - 11) + random.Next(3);
            }
            var before = rig.Client.Room.DrawnTick;
            var moved = rig.Wait(0.01).Client.Room.DrawnTick - before;
            if (step > 300) Same(true, moved > 0.15 && moved < 0.221 && rig.Client.Room.Tick - before < 2);
        }
    }

    public static void A_view_and_a_lane_are_asked_for_unless_the_options_say_not()
    {
        var all = new[] { new ClientOptions(), new ClientOptions { ExactStream = true }, new ClientOptions { WebSocketOnly = true } };
        Same("?view=1&lane=1 ?lane=1 ?view=1", string.Join(" ", all.Select(options => new Rig(options: options).Last.Query)));
    }

    public static void A_transport_of_the_games_own_or_a_proxy_gets_no_lane()
    {
        var rig = Playing().Say(L(19), new byte[4], new byte[32], new byte[32]).Frame(11, 1).Wait(0.5);
        Same("11 False", $"{rig.Client.Room.Tick} {rig.Client.UsesDatagrams}");
        Same(null, UdpSocket.Beside(rig.Last, null));
        var listener = new System.Net.Sockets.TcpListener(System.Net.IPAddress.Loopback, 0);
        listener.Start();
        var url = new Uri($"ws://{listener.LocalEndpoint}");
        using (var proxied = new WebSocketTransport(url, "any", options => options.Proxy = new System.Net.WebProxy($"http://{url.Authority}")))
            Same(null, UdpSocket.Beside(proxied, null));
    }

    public static void An_enemy_out_of_view_is_removed_and_returns_as_it_has_become()
    {
        var rig = Playing(1, 2);
        var room = rig.Client.Room;
        rig.Log.Clear();
        rig.ViewFrame(11, new Dictionary<int, int> { [1] = 0, [2] = 0 }, 7, L(2, 2, 0, L(0, 0, 0), 0, 0, 0, 0, 0, false, 0), L(Spawn(3).Items.Prepend(0).ToArray())).Motion(11).Wait();
        Same("-2 <1 -1 0", $"{rig.Heard} {room.Enemies.Count}");
        rig.Log.Clear();
        rig.ViewFrame(12, new Dictionary<int, int>(), 8, L(63, 1, 1, 250, 80)).Motion(12);
        rig.ViewFrame(13, new Dictionary<int, int> { [1] = 1, [2] = 3 }, 8).Motion(13).Wait();
        Same("+1 >1 !1 +3 >3 !3 brute", $"{rig.Heard} {room.Enemies[1].Kind}");
    }

    public static void A_snapshot_shows_only_the_enemies_in_its_table()
    {
        var table = new[] { 1, 0, 2 }.SelectMany(id => new[] { id, 0, 2, 9, 0, 0, 0, 0, 0, 0, 0 }).SelectMany(BitConverter.GetBytes).ToArray();
        var rig = Playing(1).Say(L(2, 12, 5, 9, L(0), L(), L(Spawn(1), Spawn(2), Spawn(3))), table).Wait();
        Same("+1 !1 -1 +2 !2", rig.Heard);
    }

    public static void A_skipped_tick_is_drawn_on_the_line_between_its_neighbours()
    {
        var room = Playing().Motion(11, 100).ViewFrame(12, new Dictionary<int, int>()).Motion(14, 400).Wait().Client.Room;
        Func<double, float> drawn = tick => { room.DrawnTick = tick; return room.Players[0].DrawnPosition.X; };
        Same("1.5 2 3 3.5", string.Join(" ", new[] { 11.5, 12, 13, 13.5 }.Select(drawn).Select(x => (Value)x)));
    }

    public static void A_skipped_tick_earns_its_credit_and_a_movement_events_tick_counts_once()
    {
        var rig = new Rig { Credit = 2 }.Welcome().Snapshot().Wait();
        Func<int> burst = () => Enumerable.Range(0, 50).Count(each => rig.Wait().Client.Input(new Controls()));
        Same(3, burst());
        rig.Motion(13).Motion(12);
        Same(3, burst());
        rig.Ack = 6;
        rig.ViewFrame(14, new Dictionary<int, int>(), 6, L(64, 0, "state", 1, 6, 0, 0, 0, 0, 0, 0, 0, 5)).Motion(14);
        Same(1, burst());
    }

    public static void A_body_moves_on_over_lost_frames_and_then_returns_to_its_path_without_a_jump()
    {
        var rig = Playing();
        var me = rig.Client.Me;
        var shown = new List<float>();
        for (var tick = 11; tick < 50; tick++)
        {
            // It runs 20 cm a tick, and stops at tick 30, just as two motions are lost.
            if (tick != 31 && tick != 32) rig.Motion(tick, 20 * (Math.Min(tick, 30) - 10));
            for (var poll = 0; poll < 5; poll++) shown.Add(rig.Wait(0.01).Client.Me.DrawnPosition.X);
        }
        Same("True 400", $"{shown.Max() > 4.3} {Math.Round(100 * me.DrawnPosition.X)}");
        Same(true, shown.Zip(shown.Skip(1), (a, b) => Math.Abs(b - a)).Max() < 0.045);
    }

    public static void A_body_moves_on_for_150_ms_at_most() =>
        Same(5f, Playing(1).Motion(11).Motion(12).Wait(0.9).Client.Room.Enemies[1].DrawnPosition.X);

    public static void The_delay_covers_jitter_but_not_stalls()
    {
        // Every tenth frame is so many polls late.
        Func<int, double> delayMs = late =>
        {
            var rig = Playing();
            for (int step = 0, tick = 11; step < 600; step++, rig.Wait(0.01))
                for (; step >= 5 * (tick - 11) + (tick % 10 == 0 ? late : 0); tick++) rig.Frame(tick, 1);
            return Math.Round(50 * (11 + 600 / 5 - rig.Client.Room.DrawnTick));
        };
        Same("50 90 50", string.Join(" ", new[] { 0, 4, 9 }.Select(delayMs)));
    }

    public static void A_damaged_packet_is_refused_by_name_or_taken()
    {
        var random = new Random(1);
        var key = new string('0', 64);
        var offer = Conformance.Offer(Value.Map().With("id", "00000000").With("client_key", key).With("host_key", key));
        var whole = FromHex("c100000000" + "000002010001aa" + "000003014001bb" + "000000000001cc" + "000001010000dd");
        var refused = 0;
        for (var trial = 0; trial < 1000; trial++)
        {
            var packet = whole.Take(random.Next(2) == 0 ? whole.Length : random.Next(1, whole.Length)).ToArray();
            packet[random.Next(packet.Length)] = (byte)(random.Next(256) >> random.Next(8));
            try { new Lane(offer, bytes => { }, bytes => { }, bytes => { }).ReceiveWebSocket(packet, 0); }
            catch (InvalidDataException) { refused++; }
        }
        Same(true, refused > 100 && refused < 900);
    }

    public static void What_a_listener_throws_comes_after_the_tick_is_whole()
    {
        var rig = new Rig().Welcome().Snapshot(1, 2);
        rig.Client.Room.EnemyAdded += enemy => { if (enemy.Id == 1) throw new FormatException(); };
        Throws<FormatException>(rig.Client.Poll);
        Same("+1 +2 !1 !2", rig.Wait().Heard);
        Same(ClientStatus.Playing, rig.Client.Status);
    }

    public static void Dispose_in_a_listener_leaves_and_ends_all_callbacks()
    {
        var rig = new Rig().Welcome().Snapshot(1, 2);
        rig.Client.Room.EnemyAdded += enemy => rig.Client.Dispose();
        Same("+1", rig.Wait(5).Heard);
        Same("[2]", rig.Sockets.Single().Sent.Last().ToString());
    }

    public static void A_return_resends_only_what_the_host_has_not_taken()
    {
        var rig = Playing();
        for (var count = 0; count < 3; count++)
        {
            rig.Client.Input(new Controls());
            rig.Client.Request("start");
        }
        rig.Wait().Cut().Welcome(ack: 1, requests: 2).Wait();
        Same("2 3", Seqs(rig.Last.SentWith(0)));
        Same("3", Seqs(rig.Last.SentWith(1)));
        Same("secret", rig.Last.Sent[0][4].AsString());
    }

    public static void No_more_controls_are_on_their_way_than_the_host_has_credit_for()
    {
        var rig = new Rig { Credit = 2 }.Welcome().Snapshot().Wait();
        Func<int> burst = () => Enumerable.Range(0, 50).Count(each => rig.Client.Input(new Controls()));
        Same(3, burst());
        rig.Frame(11, 1).Wait();
        Same(1, burst());
    }

    public static void A_frames_ack_adds_to_the_snapshots()
    {
        var rig = new Rig { Ack = 70000, AckChange = 1 }.Welcome(ack: 70000).Snapshot().Wait();
        for (var count = 0; count < 3; count++) rig.Client.Input(new Controls());
        rig.Frame(11, 1).Say(0, 12, 5, L(), L(70001), Value.Null, Value.Null).Frame(13, 1).Wait().Cut().Welcome(ack: 70000).Wait();
        Same("70003", Seqs(rig.Last.SentWith(0)));
    }

    public static void A_level_load_is_not_silence_and_sends_no_burst()
    {
        var rig = Playing();
        rig.Client.Drive = () => new Controls();
        rig.NowS += 20;
        Same("1", Seqs(rig.Wait().Sockets.Single().SentWith(0)));
    }

    public static void A_silent_host_is_tried_last() =>
        Same("ws://b/rooms/r", Playing().Say(6, L("ws://b")).Wait(1.6).Last.Url);

    public static void A_host_that_stays_paused_is_left()
    {
        var rig = Playing().Say(6, L("ws://b"));
        for (var count = 0; count < 6; count++) Same(ClientStatus.Paused, rig.Say(9, "store").Wait(0.49).Client.Status);
        Same("ws://b/rooms/r", rig.Wait(0.2).Last.Url);
    }

    public static void A_hand_off_says_hello_on_the_standby_socket()
    {
        var rig = Playing().Say(7, "ws://b").Wait();
        rig.Sockets.Reverse();
        rig.Say(8, "ws://b").Wait().Sockets.Reverse();
        Same(2, rig.Sockets.Count);
        Same(1, rig.Sockets[0].SentWith(33).Length);
        Same("33 32", string.Join(" ", rig.Last.Sent.Select(message => message[0])));
    }

    public static void A_client_that_began_with_tls_follows_no_plain_address()
    {
        var rig = new Rig("wss://a/rooms/r").Welcome().Snapshot().Say(6, L("ws://b")).Say(7, "ws://b").Say(8, "ws://b").Wait(40);
        Same("wss://a/rooms/r", rig.Sockets.Select(socket => socket.Url).Distinct().Single());
    }

    public static void An_older_epoch_is_hung_up_on() =>
        Same(3, Playing().Cut().Welcome(epoch: 3).Wait().Cut().Welcome(epoch: 2).Wait().Client.Epoch);

    public static void A_refusal_ends_the_client_and_its_requests()
    {
        var rig = Playing();
        rig.Client.Request("start", done: reply => rig.Log.Add($"{reply.Ok}"));
        rig.Client.Closed += error => rig.Log.Add(error.Code);
        Same("False kicked", rig.Say(10, "kicked", "", false).Wait(1).Heard);
    }

    public static void A_host_that_never_answers_is_unreachable() => Same("unreachable", new Rig().Wait(10.1).Client.Error.Code);

    public static void A_placement_is_told_once_and_numbers_the_poses()
    {
        var rig = new Rig().Welcome(movement: "poses").Snapshot().Wait();
        rig.Client.Placed += at => rig.Log.Add($"placed {at}");
        rig.Client.Pushed += by => rig.Log.Add($"pushed {by}");
        rig.Frame(11, 1, 7, L(64, 0, "teleport", 4, 0, 0, 0, -1.5, 0, 2, 0, 0, 5), L(64, 0, "knockback", 4, 0, 0, 0, 0, 0, 0, 3, 0, 5));
        Same("placed (-1.5, 0, 2) pushed (3, 0, 0)", rig.Wait().Heard);
        rig.Client.Input(new Controls());
        Same(4, rig.Last.SentWith(4).Single()[3].AsInt());
    }

    public static void A_view_is_sent_only_if_it_differs_and_from_the_first_id_that_does()
    {
        var rig = Playing(Enumerable.Range(1, 150).ToArray());
        var hidden = 0;
        rig.Client.DescribeView = view =>
        {
            foreach (var enemy in rig.Client.Room.Enemies.Where(each => each.Id != hidden)) view.Add(enemy.Id, "grunt", enemy.Position, enemy.Position);
            for (var id = 200; hidden > 0 && id < 600; id++) view.Add(id, "grunt", default(Vec3), default(Vec3));
        };
        rig.Say(3, 10, SyncCheck.Checksum(rig.Client.Room)).Wait();
        hidden = 100;
        var replies = rig.Say(3, 10, SyncCheck.Checksum(rig.Client.Room)).Wait().Last.SentWith(34);
        Same(true, replies[0][3].IsNull);
        Same("100 256 405", $"{replies[1][3]["first_id"]} {replies[1][3]["enemies"].Items.Count} {replies[1][3]["last_id"]}");
    }

    public static void What_a_host_would_hang_up_on_throws_in_the_game()
    {
        var client = Playing().Client;
        Throws<ArgumentException>(() => client.Input(new Controls { Yaw = float.NaN }));
        Throws<ArgumentException>(() => client.Request("say", Value.Map().With("text", new string('x', 70000))));
        Throws<ArgumentException>(() => client.Claim(new int[5000]));
        Throws<ArgumentException>(() => new Client("http://a/rooms/r"));
        Throws<ArgumentException>(() => new Client("ws://a/rooms/a b"));
    }

    public static void A_damaged_message_throws_nothing_out_of_poll()
    {
        var random = new Random(1);
        var ended = 0;
        for (var trial = 0; trial < 1000; trial++)
        {
            var rig = new Rig().Welcome().Snapshot(1, 2).Frame(11, 3, 7, L(1, 1), L(10, 0, "left"));
            if (trial % 2 == 0) rig.Snapshot(1, 2).ViewFrame(11, new Dictionary<int, int> { [1] = 0 }).Motion(11, 5, 0x2000, 0xF200, 1, 2);
            var message = rig.Last.Inbox.ElementAt(random.Next(rig.Last.Inbox.Count));
            message[random.Next(message.Length)] = (byte)random.Next(256);
            if (rig.Wait().Client.Error?.Code == "bad_message") ended++;
        }
        Same(true, ended > 100);
    }
}
