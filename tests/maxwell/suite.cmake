list(APPEND libraries scene_player)
