namespace Hordehost
{
    /// <summary>One tick of a player's controls.</summary>
    public struct Controls
    {
        /// <summary>Where the game's controller has put the player's feet, if the scenario takes poses.</summary>
        public Vec3 Position;

        /// <summary>From -1 to 1 along the world's axes, if the scenario takes inputs.</summary>
        public float MoveX, MoveZ;

        /// <summary>In degrees: 0 faces +z, and 90 faces +x.</summary>
        public float Yaw;

        /// <summary>In degrees, positive upward. At exactly 0, the host aims up or down for the player.</summary>
        public float Pitch;

        /// <summary>Switch to this one of the scenario's weapons, counted from 1.</summary>
        public int Equip;

        public bool Fire, Reload, Revive;
    }
}
