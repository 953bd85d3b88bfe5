# What a layer shares with the supervisor is apart, so that a wrapped program loads none of the latter's libraries.
leash_library(program_link FOLDERS link USES leash_findings leash_report)
leash_library(program_supervisor FOLDERS supervisor USES leash_keeper leash_recorder_link leash_program_link)
leash_library(layer FOLDERS opencl USES leash_dispatch leash_pacer leash_program_link)
