# Edit the partitions and the account. Threads, memory and runtime come from the rules.
default-resources:
  slurm_partition: YOUR_PARTITION
  slurm_account: YOUR_ACCOUNT
# With `model.device: cuda` each fit asks for one GPU. If those have a partition of their own:
# set-resources:
#   fit: {slurm_partition: YOUR_GPU_PARTITION}
#   shuffled: {slurm_partition: YOUR_GPU_PARTITION}
#   trial: {slurm_partition: YOUR_GPU_PARTITION}

executor: slurm
jobs: 50
cores: 8        # of one submission
local-cores: 2  # for the rules that take a second or two
latency-wait: 60
retries: 2      # each with twice the memory and time

# Short jobs share a submission.
groups:
  - content=matrices
  - adjacency=matrices
  - add_phrases=phrases
  - kmeans=kmeans
  - centroids=kmeans
group-components:
  - matrices=24
  - phrases=24
  - kmeans=40
