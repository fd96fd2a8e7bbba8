// A bot that circles, shoots at the nearest enemy, and prints each event as a line of JSON.
//
//   mono Bot.exe ws://127.0.0.1:7420/rooms/demo [NAME]
//
// It leaves when you press Enter or its input ends, and then prints a summary on stderr.

using System;
using System.Text;
using System.Threading;
using System.Threading.Tasks;
using Hordehost;

internal static class Bot
{
    private static int Main(string[] args)
    {
        if (args.Length == 0)
        {
            Console.Error.WriteLine("usage: Bot.exe ws://HOST:PORT/rooms/NAME [PLAYER]");
            return 2;
        }
        Console.OutputEncoding = new UTF8Encoding(false);
        using (var client = new Client(args[0], new ClientOptions { Name = args.Length > 1 ? args[1] : "C#" }))
        {
            client.Events.Any += Console.WriteLine;
            client.Drive = () => Decide(client.Room, client.Me);
            client.DescribeView = view =>
            {
                foreach (var enemy in client.Room.Enemies) view.Add(enemy.Id, enemy.Kind, enemy.Spawn.Position, enemy.DrawnPosition);
            };
            for (var enter = Task.Run(() => Console.ReadLine()); !enter.IsCompleted && client.Error == null; Thread.Sleep(16))
                client.Poll();
            Console.Error.WriteLine(Summary(client));
            return client.Error == null ? 0 : 1;
        }
    }

    private static Controls Decide(Room room, Player me)
    {
        var controls = new Controls { Position = me.Position, MoveX = MathF.Cos(room.Tick / 15f), MoveZ = MathF.Sin(room.Tick / 15f) };
        var nearestM = float.MaxValue;
        foreach (var enemy in room.Enemies)
        {
            var toward = enemy.DrawnPosition - me.Position;
            if (enemy.State == EnemyState.Dead || toward.Length >= nearestM) continue;
            nearestM = toward.Length;
            controls.Yaw = toward.Yaw;
            controls.Fire = true;
        }
        return controls;
    }

    private static Value Summary(Client client) => Value.Map()
        .With("seat", client.Seat ?? -1)
        .With("host", client.Host)
        .With("transport", client.UsesDatagrams ? "datagram" : "websocket")
        .With("migrations", client.Stats.Migrations)
        .With("digests", client.Stats.Digests)
        .With("longest_pause_ms", client.Stats.LongestPauseMs)
        .With("report", client.Report)
        .With("error", client.Error?.Message);
}
