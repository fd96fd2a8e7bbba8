using System;
using System.Threading;
using System.Threading.Tasks;

namespace Hordehost
{
    // Has the game load each level that its room is in, and then tells the host.
    public sealed partial class Client
    {
        private string levelId;
        private Task loading;
        private CancellationTokenSource levelLeft;

        /// <summary>
        /// Loads each level, the first included, from its scenario. The room waits for the task. The token is
        /// cancelled when the room leaves the level, or the client ends. What the task throws comes out of a poll.
        /// </summary>
        public Func<Value, CancellationToken, Task> LoadLevel { get; set; }

        /// <summary>Call it after each snapshot, since one follows each travel.</summary>
        private void FollowLevel()
        {
            if (closed) return;
            if (levelId == Room.LevelId)
            {
                loading = loading ?? Task.CompletedTask; // The host may need to hear it again, after a rewind.
                return;
            }
            StopLoading();
            levelLeft = new CancellationTokenSource();
            if (Callbacks.Call(client => client.StartLoading(), this)) levelId = Room.LevelId;
        }

        private void StartLoading() => loading = LoadLevel?.Invoke(Room.Scenario, levelLeft.Token) ?? Task.CompletedTask;

        /// <summary>After a failure, the next snapshot tries again.</summary>
        private void FinishLoading()
        {
            if (loading == null || !loading.IsCompleted || levelId != Room.LevelId) return;
            var done = loading;
            loading = null;
            if (!Callbacks.Call(task => task.GetAwaiter().GetResult(), done)) levelId = null;
            else if (Seat != null && Room.IsAwaited(Seat.Value)) Request("loaded", Value.Map().With("visit", Room.Visit));
        }

        private void StopLoading()
        {
            var left = levelLeft;
            levelId = null;
            loading = null;
            levelLeft = null;
            left?.Cancel();
        }
    }
}
