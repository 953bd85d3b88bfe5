leash_library(driver FOLDERS driver USES leash_kernel opencl)
leash_library(sizing FOLDERS sizing USES leash_kernel)
leash_library(dispatch FOLDERS dispatch USES leash_board leash_driver leash_sizing)
