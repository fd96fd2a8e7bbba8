using System;
using System.IO;
using System.Runtime.CompilerServices;
using System.Security.Cryptography;

namespace Hordehost
{
    /// <summary>
    /// One direction's AES_128_CBC_HMAC_SHA_256, of RFC 7518, section 5.2. A datagram is a header that ends
    /// in a counter, the ciphertext and the tag. The IV is the encrypted counter, and does not travel.
    /// </summary>
    internal abstract class Sealing : IDisposable
    {
        public const int DatagramBytesMax = 1200;
        protected const int CounterBytes = 3, BlockBytes = 16, TagBytes = 16;
        private const int KeyBytes = 32, LengthBytes = 8;

        /// <summary>What the tag covers: the header, the IV, the ciphertext and the header's length in bits.</summary>
        protected readonly byte[] Signed = new byte[DatagramBytesMax + LengthBytes];
        protected readonly int HeaderBytes, TextAt;

        /// <summary>It does single blocks, which are chained here, since a new IV would take a new transform.</summary>
        protected readonly Aes Cipher;
        private readonly ICryptoTransform encryptor;
        private readonly HMACSHA256 mac;

        protected Sealing(ArraySegment<byte> key, int prefixBytes)
        {
            if (key.Count != KeyBytes) throw new InvalidDataException($"a lane's key has {key.Count} bytes");
            HeaderBytes = prefixBytes + CounterBytes;
            TextAt = HeaderBytes + BlockBytes;
            mac = new HMACSHA256(key.Slice(0, KeyBytes / 2).ToArray());
            Cipher = Aes.Create();
            Cipher.Mode = CipherMode.ECB;
            Cipher.Padding = PaddingMode.None;
            Cipher.Key = key.Slice(KeyBytes / 2).ToArray();
            encryptor = Cipher.CreateEncryptor();
        }

        public virtual void Dispose()
        {
            encryptor.Dispose();
            Cipher.Dispose();
            mac.Dispose();
        }

        protected void WriteIv(int counter)
        {
            Array.Clear(Signed, HeaderBytes, BlockBytes);
            Packets.Write(Signed, TextAt - CounterBytes, CounterBytes, counter);
            EncryptBlock(HeaderBytes);
        }

        protected void EncryptBlock(int at) => encryptor.TransformBlock(Signed, at, BlockBytes, Signed, at);

        /// <summary>The tag is the start of this.</summary>
        protected byte[] Mac(int textBytes)
        {
            Packets.Write(Signed, TextAt + textBytes, LengthBytes, 8 * HeaderBytes);
            return mac.ComputeHash(Signed, 0, TextAt + textBytes + LengthBytes);
        }
    }

    internal sealed class Sealer : Sealing
    {
        private readonly byte[] datagram = new byte[DatagramBytesMax];
        private int counter;

        /// <summary><paramref name="prefix"/> goes before the counter in each header.</summary>
        public Sealer(ArraySegment<byte> key, ArraySegment<byte> prefix) : base(key, prefix.Count) => prefix.CopyTo(Signed);

        /// <summary>The datagram, which lasts until the next call. It throws rather than use a counter twice.</summary>
        public ArraySegment<byte> Seal(ArraySegment<byte> plaintext)
        {
            if (counter + 1 == 1 << 8 * CounterBytes) throw new InvalidDataException("the lane's counter has run out");
            Packets.Write(Signed, HeaderBytes - CounterBytes, CounterBytes, ++counter);
            WriteIv(counter);
            var padding = BlockBytes - plaintext.Count % BlockBytes;
            var size = plaintext.Count + padding;
            for (var at = 0; at < size; at++)
            {
                Signed[TextAt + at] = (byte)((at < plaintext.Count ? plaintext[at] : padding) ^ Signed[HeaderBytes + at]);
                if ((at + 1) % BlockBytes == 0) EncryptBlock(TextAt + at + 1 - BlockBytes);
            }
            Array.Copy(Signed, datagram, HeaderBytes);
            Array.Copy(Signed, TextAt, datagram, HeaderBytes, size);
            Array.Copy(Mac(size), 0, datagram, HeaderBytes + size, TagBytes);
            return new ArraySegment<byte>(datagram, 0, HeaderBytes + size + TagBytes);
        }
    }

    internal sealed class Opener : Sealing
    {
        private const int ReplayWindow = 64;

        private readonly byte[] plain = new byte[DatagramBytesMax];
        private readonly ICryptoTransform decryptor;
        private int highest;

        /// <summary>Bit n stands for the counter that is n below the highest.</summary>
        private ulong missing;

        public Opener(ArraySegment<byte> key, int prefixBytes = 0) : base(key, prefixBytes) => decryptor = Cipher.CreateDecryptor();

        /// <summary>How many of the 64 counters up to the highest have not come.</summary>
        public int Lost { get; private set; }

        /// <summary>False, with nothing changed, unless it is whole, true and new. The plaintext lasts until the next call.</summary>
        public bool TryOpen(ArraySegment<byte> datagram, out ArraySegment<byte> plaintext)
        {
            plaintext = default(ArraySegment<byte>);
            var size = datagram.Count - HeaderBytes - TagBytes;
            if (datagram.Count > DatagramBytesMax || size < BlockBytes || size % BlockBytes != 0) return false;
            var counter = Packets.Read(datagram, HeaderBytes - CounterBytes, CounterBytes);
            var age = highest - counter;
            if (age >= ReplayWindow || age >= 0 && (missing >> age & 1) == 0) return false;
            datagram.Slice(0, HeaderBytes).CopyTo(Signed);
            WriteIv(counter);
            datagram.Slice(HeaderBytes, size).CopyTo(Signed, TextAt);
            if (!StartsWithInFixedTime(Mac(size), datagram.Slice(HeaderBytes + size))) return false;

            decryptor.TransformBlock(Signed, TextAt, size, plain, 0);
            for (var at = 0; at < size; at++) plain[at] ^= Signed[HeaderBytes + at];
            int padding = plain[size - 1];
            if (padding == 0 || padding > BlockBytes) return false;
            for (var at = size - padding; at < size; at++)
                if (plain[at] != padding) return false;
            Note(age);
            plaintext = new ArraySegment<byte>(plain, 0, size - padding);
            return true;
        }

        public override void Dispose()
        {
            decryptor.Dispose();
            base.Dispose();
        }

        /// <summary>As <c>CryptographicOperations.FixedTimeEquals</c>, whose spans Mono's compiler cannot use.</summary>
        [MethodImpl(MethodImplOptions.NoInlining | MethodImplOptions.NoOptimization)]
        private static bool StartsWithInFixedTime(byte[] mac, ArraySegment<byte> tag)
        {
            var difference = 0;
            for (var at = 0; at < TagBytes; at++) difference |= mac[at] ^ tag[at];
            return difference == 0;
        }

        private void Note(int age)
        {
            if (age >= 0) missing ^= 1UL << age;
            else
            {
                highest -= age;
                missing = -age >= ReplayWindow ? ~1UL : missing << -age | (1UL << -age) - 2;
            }
            Lost = 0;
            for (var bits = missing; bits != 0; bits &= bits - 1) Lost++;
        }
    }
}
