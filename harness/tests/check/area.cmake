set(libraries kata_check_loops kata_check_rules kata_check_on_simulator kata_judge
              kata_judge_on_simulator kata_api kata_wire kata_sim)
