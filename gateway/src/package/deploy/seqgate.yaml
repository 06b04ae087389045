# Each key is a flag of 'seqgate serve'. Relative paths start at this file's directory.
data: /var/lib/seqgate
listen: 127.0.0.1:7432
http: 127.0.0.1:9432

# To listen on another address, first create a login role, and then:
# tls-cert: server.crt
# tls-key: server.key
