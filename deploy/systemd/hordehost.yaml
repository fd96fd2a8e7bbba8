scenarios: [arena]
host: 0.0.0.0
public_url: wss://game.example.com:{port}
store: sqlite:////var/lib/hordehost/store.db
drain_timeout: 60
