using System;
using System.Collections.Generic;
using System.Linq;
using Hordehost;
using static Program;

/// <summary>Plays the host's part in docs/dialogues.json, as docs/dialogues.md says.</summary>
internal sealed class Dialogues : IDatagramSocket
{
    private readonly Value file;
    private readonly Rig rig;
    private readonly Sealer sealer;
    private readonly Opener opener;
    private readonly ChunkReceiver receiver;
    private readonly List<Value> events = new List<Value>();
    private LaneTransport lane;
    private double workAtS;
    private int dialled, replies;
    private string refused;
    private bool passes = true, probed, rewound;

    private Dialogues(Value file)
    {
        this.file = file;
        sealer = new Sealer(FromHex(file["offer"]["host_key"]), new byte[0]);
        opener = new Opener(FromHex(file["offer"]["client_key"]), 4);
        rig = new Rig(file["url"].AsString(), new ClientOptions { Datagrams = (webSocket, port) => this });
        receiver = new ChunkReceiver(rig.Sockets[0].Send);
        rig.Sockets[0].OnPacket = TakePacket;
        rig.Client.Events.Any += e => events.Add(e.Stamp.Seq);
        rig.Client.Welcomed += welcome => rewound |= welcome.Rewound;
        rig.Client.Closed += error => refused = error.Code;
    }

    public static void Run(string name)
    {
        var host = new Dialogues(ReadValue());
        foreach (var step in host.file["dialogues"].Items.Single(each => each["name"].AsString() == name)["steps"].Items)
        {
            try { host.Take(step); }
            catch (Exception error) { throw new Exception($"at {step}", error); }
            host.Settle();
        }
    }

    public void Start(LaneTransport started) => lane = started;
    public void Wake() => workAtS = 0;
    public void Dispose() => lane = null;

    public void Send(ArraySegment<byte> datagram)
    {
        if (!passes) return;
        Same(true, opener.TryOpen(datagram, out var plaintext));
        probed |= plaintext[0] == Packets.Probe;
        if (plaintext[0] < Packets.Probe) TakePacket(plaintext);
    }

    private void TakePacket(ArraySegment<byte> packet) => receiver.Take(packet.Slice(Packets.HeadBytes + packet[4]));
    private byte[] Bytes(Value name) => FromHex(file["bytes"][name.AsString()]);

    private byte[] Packet(int firstByte, Value chunks)
    {
        var head = new byte[64];
        return head.Take(receiver.WriteHead(head, firstByte)).Concat(chunks.Items.SelectMany(Bytes)).ToArray();
    }

    private void Settle()
    {
        rig.Wait();
        if (rig.NowS < workAtS || lane == null) return;
        workAtS = rig.NowS + Constants.LanePollS - 0.001;
        lane.Work();
    }

    private void Take(Value step)
    {
        var kind = step.Fields.Single(field => field.Key != "on").Key;
        var given = step[kind];
        switch (kind)
        {
            case "wait":
                for (var left = Math.Round(100 * given.AsDouble()); left > 0; left--, Settle()) rig.NowS += 0.01;
                break;
            case "send":
                foreach (var name in given.Items) (step["on"].IsNull ? rig.Last : rig.Sockets[step["on"].AsInt()]).Inbox.Enqueue(Bytes(name));
                break;
            case "close": rig.Cut(); break;
            case "input": Same(true, rig.Client.Input(new Controls())); break;
            case "request": rig.Client.Request(given.AsString(), done: reply => replies++); break;
            case "sealed": lane.Receive(sealer.Seal(Bytes(given))); break;
            case "datagram": lane.Receive(sealer.Seal(Packet(0, given))); break;
            case "packet": rig.Sockets[0].Inbox.Enqueue(Packet(Packets.OnWebSocket, given)); break;
            case "passes": passes = given.AsBool(); break;
            case "expect": Expect(given); break;
            default: throw new NotSupportedException(kind);
        }
    }

    private void Expect(Value expected)
    {
        var room = rig.Client.Room;
        var dials = rig.Sockets.Skip(dialled).Select(socket => (Value)new Uri(socket.Url).GetLeftPart(UriPartial.Authority));
        var seen = Value.Map().With("dials", Rig.L(dials.ToArray())).With("sends", Sends(expected["sends"]))
            .With("events", Rig.L(events.ToArray())).With("replies", replies).With("rewound", rewound).With("refused", refused);
        foreach (var field in seen.Fields)
            if (expected[field.Key].IsNull && !new[] { "[]", "0", "false", "null" }.Contains(field.Value.ToString()))
                throw new Exception($"{field.Key} is {field.Value}");
        seen = seen.With("tick", room.Tick).With("probes", probed).With("transport", rig.Client.UsesDatagrams ? "datagram" : "websocket");
        if (room.Enemies.TryGetValue(1, out var enemy)) seen = seen.With("enemy", Rig.L(enemy.Exact.X, enemy.Exact.Y, enemy.Exact.Z));
        foreach (var field in expected.Fields) Same($"{field.Key} {field.Value}", $"{field.Key} {seen[field.Key]}");

        foreach (var socket in rig.Sockets) socket.Sent.Clear();
        events.Clear();
        dialled = rig.Sockets.Count;
        replies = 0;
        refused = null;
        probed = rewound = false;
    }

    /// <summary>Each cut to the length of its pattern, and with that one's stars.</summary>
    private Value Sends(Value patterns)
    {
        const int ping = 35;
        var sends = rig.Sockets.SelectMany((socket, number) => socket.Sent.Where(sent => sent[0].AsInt() != ping).Select(sent => sent.Items.Prepend(number)));
        return Rig.L(sends.Select((sent, at) => Rig.L((at < patterns.Items.Count
            ? sent.Zip(patterns[at].Items, (field, pattern) => pattern.ToString() == "\"*\"" ? pattern : field)
            : sent).ToArray())).ToArray());
    }
}
