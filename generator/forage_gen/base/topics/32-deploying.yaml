title: Taking builds to machines
rules:
  deploy-impossible: [error, "The matrix lacks what was asked for: a fleet, that environment or Python, or Flox recipes.", "Add it to the matrix, or ask for what `forage-gen list` shows."]
  deploy-by-name: [warning, "Some nodes' labels tell less than the fleet knows of them, so the affinity names those nodes.", "Install Node Feature Discovery and the GPU's labeller, and save the list of nodes again."]
  deploy-no-affinity: [warning, "No label tells the nodes on which a build runs, so it gets no affinity.", "If the cluster has such nodes, name its list of nodes as `from` under `fleet`."]
  deploy-unserved: [warning, "A machine of the fleet has no build with that Python and environment, so the launcher refuses it.", "Widen the environment's `match`, or choose another Python."]
  deploy-bare-torch: [warning, "A torch of recipe 1 does not tell Flox which Python and packages it needs.", "Install those too, or upgrade the recipe and publish again."]
