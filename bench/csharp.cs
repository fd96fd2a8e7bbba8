using System;
using System.Collections.Generic;
using System.IO;
using System.Runtime.InteropServices;
using System.Threading;
using Hordehost;

/// <summary>A game that hears events, draws every enemy, steers and answers digests. See csharp.py.</summary>
internal sealed class Game : ITransport
{
    private readonly Queue<byte[]> recorded = new Queue<byte[]>();
    private readonly long[] time = new long[2];
    private readonly Client client;
    private bool frameGiven;
    private long heard;
    private float drawn;

    private Game(string url, bool webSocketOnly = false)
    {
        var options = new ClientOptions { WebSocketOnly = webSocketOnly };
        if (url == null) options.Transport = (address, subprotocol) => this;
        client = new Client(url ?? "ws://127.0.0.1/rooms/recorded", options);
        client.Room.EnemyAdded += enemy => heard++;
        client.Events.Fired += e => heard++;
        client.Events.EnemyDamaged += e => heard++;
        client.DescribeView = view =>
        {
            foreach (var enemy in client.Room.Enemies) view.Add(enemy.Id, enemy.Kind, enemy.Spawn.Position, enemy.DrawnPosition);
        };
    }

    public bool HasOpened => true;
    public string EndReason => null;
    public void Send(ArraySegment<byte> message) { }
    public void Dispose() { }

    /// <summary>One motion for each poll, with the messages that come before it.</summary>
    public bool TryReceive(out ArraySegment<byte> message, out double ageSeconds)
    {
        var found = !frameGiven && recorded.Count > 0;
        message = found ? new ArraySegment<byte>(recorded.Dequeue()) : default(ArraySegment<byte>);
        frameGiven = found && message[1] == (int)HostCode.Motion;
        ageSeconds = 0;
        return found;
    }

    private static void Main(string[] args) =>
        Console.WriteLine(args.Length == 0 ? new Game(null).Replay() : new Game(args[0], args[3] == "websocket").Play(int.Parse(args[1]), int.Parse(args[2])));

    private Value Replay()
    {
        var input = new BinaryReader(new BufferedStream(Console.OpenStandardInput()));
        for (int size; (size = input.ReadInt32()) > 0;) recorded.Enqueue(input.ReadBytes(size));
        for (var half = recorded.Count / 2; recorded.Count > half; Draw()) client.Poll();
        double pollingUs = 0, drawingUs = 0;
        long ticks = 0, before = GC.GetAllocatedBytesForCurrentThread();
        for (heard = 0; recorded.Count > 0 && client.Error == null; ticks++)
        {
            var startUs = CpuUs();
            client.Poll();
            var polledUs = CpuUs();
            Draw();
            pollingUs += polledUs - startUs;
            drawingUs += CpuUs() - polledUs;
        }
        var bytes = GC.GetAllocatedBytesForCurrentThread() - before;
        return Summary(ticks, bytes).With("poll_us", Math.Round(pollingUs / ticks, 1))
            .With("draw_us", Math.Round(drawingUs / ticks, 1));
    }

    private Value Play(int ticks, int nurseryBytes)
    {
        client.Drive = () => new Controls { Position = client.Me.Position, Fire = true };
        Run(ticks);
        heard = 0;
        var before = GC.GetAllocatedBytesForCurrentThread();
        var collections = GC.CollectionCount(0);
        Run(ticks);
        var bytes = GC.GetAllocatedBytesForCurrentThread() - before;
        // Mono has no count for other threads, but it collects each time that they have filled the nursery.
        var all = (long)(GC.CollectionCount(0) - collections) * nurseryBytes;
        return Summary(ticks, bytes).With("all_threads_bytes_per_tick", all / ticks).With("datagrams", client.UsesDatagrams);
    }

    private void Run(int ticks)
    {
        for (var end = client.Room.Tick + ticks; client.Room.Tick < end && client.Error == null; Thread.Sleep(16))
        {
            client.Poll();
            Draw();
        }
    }

    [DllImport("libc")]
    private static extern int clock_gettime(int clock, long[] time);

    private double CpuUs()
    {
        const int linuxThreadClock = 3;
        if (clock_gettime(linuxThreadClock, time) != 0) throw new PlatformNotSupportedException("it needs Linux's clocks");
        return time[0] * 1e6 + time[1] / 1e3;
    }

    private void Draw()
    {
        foreach (var enemy in client.Room.Enemies) drawn += enemy.DrawnPosition.X + enemy.DrawnFacing;
    }

    private Value Summary(long ticks, long bytes) => client.Error != null ? throw client.Error : Value.Map()
        .With("enemies", client.Room.Enemies.Count).With("ticks", ticks).With("events", heard)
        .With("digests", client.Stats.Digests).With("game_thread_bytes", bytes);
}
