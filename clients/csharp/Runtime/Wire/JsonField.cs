using System;
using System.Collections.Generic;
using System.Linq;

namespace Hordehost
{
    /// <summary>Fields as the JSON format has them, without the noise of a 32-bit float.</summary>
    internal static class JsonField
    {
        public static Value Hundredths(float value) => Math.Round(value * 100.0) / 100;
        public static Value Angle(float degrees) => Math.Round(degrees * (65536 / 360.0)) * 360 / 65536;
        public static Value Position(Vec3 at) => Value.List(Hundredths(at.X), Hundredths(at.Y), Hundredths(at.Z));
        public static Value List(IEnumerable<int> items) => Value.List(items.Select(item => (Value)(long)item).ToArray());
        public static Value List(IEnumerable<string> items) => Value.List(items.Select(item => (Value)item).ToArray());
        public static Value Flags(int bits, string[] names) => List(names.Where((name, at) => (bits >> at & 1) != 0));
    }
}
