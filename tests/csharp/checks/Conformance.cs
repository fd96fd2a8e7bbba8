using System;
using System.Collections.Generic;
using System.Linq;
using Hordehost;
using static Program;
using static Rig;

/// <summary>Each reads one of the files of vectors in docs/, and prints what the client makes of it, in the same form.</summary>
internal static class Conformance
{
    public static void Views()
    {
        var rig = new Rig();
        var room = rig.Client.Room;
        List<Value> entered = new List<Value>(), left = new List<Value>();
        var isNew = false;
        room.EnemyEntered += enemy => entered.Add(enemy.Id);
        room.EnemyLeft += enemy => left.Add(enemy.Id);
        room.Ticked += () => isNew = true;
        foreach (var vector in ReadValue().Items)
        {
            rig.Last.Inbox.Enqueue(FromHex(vector["msgpack"]));
            rig.Wait();
            var rows = room.Players.Select(player => Row(player.Seat, 1, player)).Concat(room.Enemies.Select(enemy => Row(enemy.Row, enemy.Id, enemy)));
            Console.WriteLine(Value.Map().With("msgpack", vector["msgpack"]).With("is_new", isNew)
                .With("entered", L(entered.ToArray())).With("left", L(left.ToArray()))
                .With("rows", L(rows.OrderBy(row => row[0].AsInt()).ToArray()))
                .With("checksum", rig.Last.SentWith(34).LastOrDefault()?[2] ?? Value.Null));
            entered.Clear();
            left.Clear();
            isNew = false;
        }
    }

    public static void Lanes()
    {
        var vectors = ReadValue();
        var offer = Offer(vectors["offer"]);
        var sealer = new Sealer(offer.ClientKey, offer.Id);
        var opener = new Opener(offer.HostKey);
        List<Value> messages = new List<Value>(), webSocket = new List<Value>(), datagrams = new List<Value>();
        var lane = new Lane(offer, bytes => messages.Add(ToHex(bytes)), bytes => webSocket.Add(ToHex(bytes)), bytes => datagrams.Add(ToHex(bytes)));
        Func<string, Func<Value, Value>, Value> each = (list, answer) => L(vectors[list].Items.Select(answer).ToArray());
        Console.WriteLine(vectors
            .With("sealing", each("sealing", row => row.With("datagram", ToHex(sealer.Seal(FromHex(row["plaintext"]))))))
            .With("opening", each("opening", row => row
                .With("plaintext", opener.TryOpen(FromHex(row["datagram"]), out var plaintext) ? ToHex(plaintext) : null)
                .With("lost", opener.Lost)))
            .With("dialogue", each("dialogue", row =>
            {
                Call(lane, row["call"].AsString(), row["data"], row["now"].AsDouble());
                return row.With("messages", Drain(messages)).With("websocket", Drain(webSocket)).With("datagrams", Drain(datagrams)).With("is_up", lane.IsUp);
            })));
    }

    /// <summary>With these keys in hex.</summary>
    internal static LaneOfferMessage Offer(Value fields)
    {
        var reader = new Reader();
        reader.Start(new[] { "id", "client_key", "host_key" }.Select(name => FromHex(fields[name]))
            .SelectMany(bytes => new byte[] { 0xc4, (byte)bytes.Length }.Concat(bytes)).ToArray());
        return new LaneOfferMessage(reader, 3);
    }

    private static void Call(Lane lane, string name, Value data, double nowS)
    {
        switch (name)
        {
            case "send": lane.Send(FromHex(data)); break;
            case "flush": lane.Flush(nowS); break;
            case "poll": lane.Poll(nowS); break;
            case "receive_datagram": lane.ReceiveDatagram(FromHex(data), nowS); break;
            case "receive_websocket": lane.ReceiveWebSocket(FromHex(data), nowS); break;
            default: throw new NotSupportedException(name);
        }
    }

    private static Value Drain(List<Value> list)
    {
        var all = L(list.ToArray());
        list.Clear();
        return all;
    }

    private static Value Row(int row, int id, Body body) =>
        L(row, id, body.KindNumber, body.StateNumber, body.Health, body.Exact.X, body.Exact.Y, body.Exact.Z, body.Exact.Facing);
}
