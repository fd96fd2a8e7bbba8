using System;
using System.IO;
using static Hordehost.Packets;

namespace Hordehost
{
    /// <summary>Chunks in, in any order and any number of times. Messages out, each once.</summary>
    internal sealed class ChunkReceiver
    {
        /// <summary>The chunks from the ack on, each at its number modulo the window.</summary>
        private readonly Slot[] slots = new Slot[Window];
        private readonly byte[] partial = new byte[SplitBytesMax + ChunksBytesMax];
        private readonly Action<ArraySegment<byte>> deliver;

        /// <summary>Every chunk below <c>ack</c> has been delivered, and none from <c>end</c> on has come.</summary>
        private int ack, end, partialBytes;

        /// <summary>A message lasts until <paramref name="deliver"/> returns.</summary>
        public ChunkReceiver(Action<ArraySegment<byte>> deliver) => this.deliver = deliver;

        private enum Stage { Missing, Held, Delivered }

        /// <summary>Starts a packet that acknowledges what has come, and gives the size so far.</summary>
        public int WriteHead(byte[] packet, int firstByte)
        {
            var maskBytes = (end - ack + 7) / 8;
            packet[0] = (byte)firstByte;
            Write(packet, 1, 3, ack);
            packet[4] = (byte)maskBytes;
            Array.Clear(packet, HeadBytes, maskBytes);
            for (var ahead = 0; ahead < end - ack; ahead++)
                if (slots[(ack + ahead) % Window].Stage != Stage.Missing) packet[HeadBytes + ahead / 8] |= (byte)(1 << ahead % 8);
            return HeadBytes + maskBytes;
        }

        public void Take(ArraySegment<byte> chunks)
        {
            var isLong = chunks.Count > ChunksBytesMax;
            while (chunks.Count > 0)
            {
                if (chunks.Count < ChunkHeadBytes) throw new InvalidDataException("a packet ends inside a chunk's head");
                int number = Read(chunks, 0, 3), after = chunks[3], flags = Read(chunks, 4, 2), rest = chunks.Count - ChunkHeadBytes;
                var size = (flags & Length) == 0 ? rest : flags & Length;
                if (size > rest || isLong && (number != ack || flags != 0)) throw new InvalidDataException("a packet's length does not fit its chunks");
                Take(number, after == 0 ? -1 : number - after, flags, chunks.Slice(ChunkHeadBytes, size));
                chunks = chunks.Slice(ChunkHeadBytes + size);
            }
            Release();
        }

        private void Take(int number, int follows, int flags, ArraySegment<byte> bytes)
        {
            if (number >= ack + Window) throw new InvalidDataException("a chunk is too far ahead");
            if (number < ack || slots[number % Window].Stage != Stage.Missing) return;
            ref var slot = ref slots[number % Window];
            end = Math.Max(end, number + 1);
            if (number == ack)
            {
                slot.Stage = Stage.Delivered;
                Deliver(flags, bytes);
                Release(); // The rest of the packet may need the window to have moved.
                return;
            }
            var buffer = slot.Bytes.Array ?? new byte[ChunksBytesMax];
            bytes.CopyTo(buffer);
            slot = new Slot { Stage = Stage.Held, Follows = follows, Flags = flags, Bytes = new ArraySegment<byte>(buffer, 0, bytes.Count) };
        }

        private void Release()
        {
            for (var number = ack; number < end; number++)
            {
                ref var slot = ref slots[number % Window];
                if (slot.Stage != Stage.Held || slot.Follows >= ack && slots[slot.Follows % Window].Stage != Stage.Delivered) continue;
                slot.Stage = Stage.Delivered;
                Deliver(slot.Flags, slot.Bytes);
            }
            for (; slots[ack % Window].Stage == Stage.Delivered; ack++) slots[ack % Window].Stage = Stage.Missing;
        }

        private void Deliver(int flags, ArraySegment<byte> bytes)
        {
            var goesOn = (flags & More) != 0;
            if (goesOn || partialBytes > 0 && (flags & Unordered) == 0)
            {
                var size = partialBytes + bytes.Count;
                if (goesOn ? bytes.Count != ChunkBytesMax || size >= SplitBytesMax : size > partial.Length)
                    throw new InvalidDataException("a message is split wrongly");
                bytes.CopyTo(partial, partialBytes);
                partialBytes = goesOn ? size : 0;
                bytes = new ArraySegment<byte>(partial, 0, size);
            }
            if (!goesOn && bytes.Count > 0) deliver(bytes);
        }

        private struct Slot
        {
            public Stage Stage;
            public int Follows, Flags;
            public ArraySegment<byte> Bytes;
        }
    }
}
