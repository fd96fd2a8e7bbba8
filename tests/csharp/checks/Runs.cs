using System.Collections.Generic;
using System.Threading.Tasks;
using Hordehost;
using static Live;
using static Program;

/// <summary>Against a real host of the campaign in tests/travel, and of the keep in tests/viewer.</summary>
internal static class Runs
{
    public static void The_room_waits_for_a_level_that_loads_across_a_cut(string url)
    {
        ITransport socket = null;
        var options = new ClientOptions { Transport = (address, subprotocol) => socket = new WebSocketTransport(address, subprotocol) };
        var client = new Client(url + "/rooms/travel", options);
        var other = new Client(url + "/rooms/travel");
        var levels = new List<string>();
        var cellar = new TaskCompletionSource<bool>();
        client.LoadLevel = other.LoadLevel = (scenario, left) =>
        {
            levels.Add(scenario["level"].AsString());
            return levels.Count == 3 ? cellar.Task : Task.CompletedTask;
        };
        client.Drive = () => new Controls { MoveX = -1 };
        Joined(other);
        var firstMesh = Joined(client).MeshUrl;

        client.Request("go", Value.Map().With("level", "cellar"));
        Until(client, () => levels.Count == 3);
        Same("False True", $"{client.Ready} {client.Me.DrawnPosition.X > 100}");
        socket.Dispose();
        Until(client, () => client.Stats.Reconnects > 0 && client.Status == ClientStatus.Playing);
        Until(other, () => other.Room.Visit == 1 && other.Room.Latest.Travel?.Waiting.Count == 1);
        Same(true, other.Room.IsHeld(other.Seat.Value));
        cellar.SetResult(true);
        Until(client, () => client.Me.Position.X < 101);

        var fan = Joined(new Client(url + "/rooms/travel", new ClientOptions { Spectate = true }));
        Same("street street cellar cellar", string.Join(" ", levels));
        Same($"{client.MeshUrl} False", $"{fan.MeshUrl} {fan.MeshUrl == firstMesh}");
    }

    public static void Each_player_gets_their_own_seat_back_from_a_save(string url)
    {
        var ann = Joined(new Client(url + "/rooms/saved", new ClientOptions { Scenario = "keep" }));
        var bot = Joined(new Client(url + "/rooms/saved", new ClientOptions { Bot = true }));
        string heard = null;
        bot.Saved += save => heard = save;
        Until(ann, () => ann.Room.IsBot(1) && !ann.Room.IsBot(0));
        ann.Request("heal");
        ann.Request("save");
        Same("suspended suspended", $"{Refusal(ann)} {Refusal(bot)}");

        var second = new Lobby(url).Resume(heard);
        Until(second, () => second.Gathering != null);
        Same("1 0 False", $"{second.Seat} {string.Join(",", second.Gathering.Value.Waiting)} {second.Ready}");
        var first = Joined(new Lobby(url).Resume(ann.Save));
        Until(second, () => second.Ready && second.Gathering == null);
        Same("0 1", $"{first.Seat} {first.Me.Props["medkits"]}");
        Same("unknown_save", Refusal(new Lobby(url).Resume("save_nothing_of_the_kind")));
    }

    public static void A_room_has_the_options_that_it_was_opened_with(string url)
    {
        var hard = new ClientOptions { Options = Value.Map().With("difficulty", "hard") };
        var wrong = new ClientOptions { Options = Value.Map().With("lives", 10) };
        foreach (var client in new[] { new Lobby(url, hard).Create(), new Lobby(url, hard).QuickJoin(), new Client(url + "/rooms/hard", hard) })
            Same("hard 3", $"{Joined(client).Room.Options["difficulty"].AsString()} {client.Room.Options["lives"]}");
        Same("bad_options", Refusal(new Lobby(url, wrong).Create()));
    }
}
