# The workflow holds a lock of its own, which a killed run does not leave behind.
nolock: true
rerun-incomplete: true
scheduler: greedy
# Not `code`, which goes by a script's time. Each rule has a hash of its code among its `params`.
rerun-triggers: [mtime, params, input, software-env]
