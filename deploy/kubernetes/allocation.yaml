# What a matchmaker asks Agones for each new room: kubectl create -o yaml -f THIS_FILE
apiVersion: allocation.agones.dev/v1
kind: GameServerAllocation
spec:
  selectors:
    - gameServerState: Allocated
      matchLabels: {agones.dev/fleet: hordehost, agones.dev/sdk-open: "true"}
      counters:
        rooms: {minAvailable: 1}
    - gameServerState: Ready
      matchLabels: {agones.dev/fleet: hordehost, agones.dev/sdk-open: "true"}
      counters:
        rooms: {minAvailable: 1}
  counters:
    rooms: {action: Increment, amount: 1}
