using System;

namespace Hordehost
{
    /// <summary>A <c>frame</c> as it travels. A view's may end before its <c>motion</c>.</summary>
    internal struct Frame
    {
        public readonly int Tick;
        public readonly long Seq;
        public readonly ArraySegment<byte> Events, Acks, Cells, Motion;

        public Frame(Reader reader, int count)
        {
            var unknown = reader.Surplus(count, 5) - 1;
            Tick = reader.Int();
            Seq = reader.Long();
            Events = reader.Raw();
            Acks = reader.Raw();
            Cells = reader.Bytes();
            Motion = count <= 5 ? default(ArraySegment<byte>) : reader.Bytes();
            reader.Skip(unknown);
        }

        public bool HasState => Cells.Array != null;

        /// <summary>Whether it is the whole of its tick, as in the exact stream. A view's tick ends with a <c>motion</c>.</summary>
        public bool IsExact => HasState && Motion.Array != null;
    }
}
