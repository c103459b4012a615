set(libraries kata_sim)
