using System;
using System.Collections.Generic;
using System.Runtime.ExceptionServices;

namespace Hordehost
{
    /// <summary>Calls the game. What it throws is put off, so that no tick is left half applied.</summary>
    internal sealed class Callbacks
    {
        private readonly List<Exception> thrown = new List<Exception>();
        private bool entered;

        /// <summary>After <c>Dispose</c>, the objects that listen may be gone.</summary>
        public bool Muted;

        public bool Call<T>(Action<T> listener, T argument)
        {
            if (Muted) return false;
            try { listener?.Invoke(argument); }
            catch (Exception error)
            {
                thrown.Add(error);
                return false;
            }
            return true;
        }

        public void Call(Action listener) => Call(action => action?.Invoke(), listener);

        /// <summary>Does some work that calls the game, and then throws what the game threw.</summary>
        public void Run<T>(Action<T> work, T argument)
        {
            if (entered) throw new InvalidOperationException("a callback may not poll the client that called it");
            entered = true;
            try { work(argument); }
            finally { entered = false; }
            if (thrown.Count == 0) return;
            var error = thrown.Count == 1 ? thrown[0] : new AggregateException(thrown);
            thrown.Clear();
            ExceptionDispatchInfo.Capture(error).Throw();
        }
    }
}
