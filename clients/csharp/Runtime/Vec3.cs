using System;

namespace Hordehost
{
    /// <summary>A position or a velocity, in metres with y up. Unity takes it as a Vector3.</summary>
    public struct Vec3 : IEquatable<Vec3>
    {
        public readonly float X, Y, Z;

        public Vec3(float x, float y, float z)
        {
            X = x;
            Y = y;
            Z = z;
        }

        public float Length => MathF.Sqrt(X * X + Y * Y + Z * Z);

        /// <summary>The way that it points, in degrees: 0 is +z, and 90 is +x.</summary>
        public float Yaw => MathF.Atan2(X, Z) * (180 / MathF.PI);

        public static Vec3 operator +(Vec3 a, Vec3 b) => new Vec3(a.X + b.X, a.Y + b.Y, a.Z + b.Z);
        public static Vec3 operator -(Vec3 a, Vec3 b) => new Vec3(a.X - b.X, a.Y - b.Y, a.Z - b.Z);
        public static Vec3 operator *(Vec3 a, float by) => new Vec3(a.X * by, a.Y * by, a.Z * by);

#if UNITY_2021_2_OR_NEWER
        public static implicit operator UnityEngine.Vector3(Vec3 v) => new UnityEngine.Vector3(v.X, v.Y, v.Z);
        public static implicit operator Vec3(UnityEngine.Vector3 v) => new Vec3(v.x, v.y, v.z);
#endif

        public bool Equals(Vec3 other) => X.Equals(other.X) && Y.Equals(other.Y) && Z.Equals(other.Z);
        public override bool Equals(object obj) => obj is Vec3 && Equals((Vec3)obj);
        public override int GetHashCode() => X.GetHashCode() ^ Y.GetHashCode() << 2 ^ Z.GetHashCode() >> 2;
        public override string ToString() => FormattableString.Invariant($"({X}, {Y}, {Z})");

        internal static Vec3 FromCentimetres(int x, int y, int z) => new Vec3(x / 100f, y / 100f, z / 100f);
    }
}
