using System;
using System.Collections.Generic;

namespace Hordehost
{
    /// <summary>What came of a request: its result, or the reason why there is none.</summary>
    public struct Reply
    {
        public readonly bool Ok;
        public readonly string Reason;
        public readonly Value Result;

        internal Reply(bool ok, string reason, Value result)
        {
            Ok = ok;
            Reason = reason;
            Result = result;
        }
    }

    /// <summary>Requests until they are answered. They leave slowly enough that no burst is taken for a flood.</summary>
    internal sealed class Requests
    {
        private const int BytesPerUnit = 128;
        private const double UnitsPerS = 80, UnitsMax = 200;

        private readonly Queue<Pending> waiting = new Queue<Pending>();
        private readonly List<Pending> sent = new List<Pending>();
        private readonly Connector connector;
        private readonly Callbacks callbacks;
        private long lastSeq;
        private double units = UnitsMax, refilledS;

        public Requests(Connector connector, Callbacks callbacks)
        {
            this.connector = connector;
            this.callbacks = callbacks;
        }

        public long Replied => sent.Count == 0 ? lastSeq : sent[0].Message.Seq - 1;

        public void Add(string action, Value args, Action<Reply> done)
        {
            if (action == null) throw new ArgumentNullException(nameof(action));
            if (args.Kind != ValueKind.Map) throw new ArgumentException($"a request's arguments must be a map, not {args}");
            var message = new RequestMessage { Seq = uint.MaxValue, Action = action, Args = args };
            waiting.Enqueue(new Pending { Message = message, Done = done, Units = 1 + connector.Encode(message).Count / BytesPerUnit });
        }

        public void Resume(long carriedOut)
        {
            lastSeq = Math.Max(lastSeq, carriedOut);
            foreach (var request in sent)
                if (request.Message.Seq > carriedOut) connector.Send(request.Message);
        }

        public void Flush(double nowS)
        {
            units = Math.Min(UnitsMax, units + (nowS - refilledS) * UnitsPerS);
            refilledS = nowS;
            while (waiting.Count > 0 && sent.Count < Constants.RequestsInFlightMax && units > 0)
            {
                var request = waiting.Dequeue();
                request.Message.Seq = ++lastSeq;
                units -= request.Units;
                sent.Add(request);
                connector.Send(request.Message);
            }
        }

        public void Take(ReplyMessage reply)
        {
            var request = sent.Find(each => each.Message.Seq == reply.Seq);
            if (sent.Remove(request)) callbacks.Call(request.Done, new Reply(reply.Ok, reply.Reason, reply.Result));
        }

        public void Abandon()
        {
            if (sent.Count + waiting.Count == 0) return;
            var unanswered = new List<Pending>(sent);
            unanswered.AddRange(waiting);
            sent.Clear();
            waiting.Clear();
            foreach (var request in unanswered) callbacks.Call(request.Done, new Reply(false, "the client has closed", Value.Null));
        }

        private sealed class Pending
        {
            public RequestMessage Message;
            public Action<Reply> Done;
            public int Units;
        }
    }
}
