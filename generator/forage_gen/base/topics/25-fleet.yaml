title: Fleets
rules:
  fleet-unserved: [error, "No build serves a machine under `fleet`.", "Add the values that it needs to `matrix`, or change the machine as the message says."]
  fleet-python-unserved: [warning, "A machine has a build for some of the matrix's Pythons, but not for all.", "If it needs that Python, `forage-gen select --python X.Y` shows the entry to add."]
  fleet-kernel-unserved: [warning, "A machine's build has a toolkit or a torch that a kernel rules out.", "Offer more toolkits or pins. Under recipe 1, upgrade, so that the fleet is planned for its kernels."]
  fleet-gap: [warning, "A machine's entry leaves out its CPU or its driver, or has a driver and no GPU.", "Complete the entry. `forage-gen detect` prints it on the machine."]
  fleet-search-cut-short: [warning, "The builds serve the fleet, but are not proved to be the fewest or the best fitting.", "List fewer values under `matrix`, above all fewer lists of several SMs."]
