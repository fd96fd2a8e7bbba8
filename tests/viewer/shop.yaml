map:
  outline: [[-9, -9], [9, -9], [9, 9], [-9, 9]]
rounds: { countdown: 0, ready_up: true }
rules: shop.py
