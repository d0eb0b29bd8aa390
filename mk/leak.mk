# leak
