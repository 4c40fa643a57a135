# What grigri 0.1.0 stores, by path. Written by write.ts; the keys are throw-away ones.
backup/plain.base64: Z3JpZ3JpLWJhY2t1cCAxIHBsYWluCmJhY2t1cC5qc29uIDEyNgp7InZlcnNpb24iOjEsInRha2VuQXQiOjE3OTg3MTgyMjc3NTgsImFjY291bnQiOnsidXNlciI6ImFkbWluIiwicGFzc3dvcmQiOiIyODg2NTBjNjk3YWI0ODM5NTMxMDk5MDViZTUyYjExY2Y0MWRlZGUwODViYWZiOTYifX1tYW5pZmVzdC5qc29uIDQ3NAp7InZlcnNpb24iOjEsInV1aWQiOiI5ZDVmODRlYS04NzdjLTQ2OGYtODQyMi1mMzNjNWFhYjViNmUiLCJwYXNzd29yZCI6IjI4ODY1MGM2OTdhYjQ4Mzk1MzEwOTkwNWJlNTJiMTFjZjQxZGVkZTA4NWJhZmI5NiIsIm5hbWUiOiJrZXB0IiwiY29uZmlnIjp7fSwibW9kZWxEZWZhdWx0cyI6e30sImFwaVBvcnQiOm51bGwsImxpc3RlbkFkZHJlc3MiOiIiLCJjbG91ZCI6eyJuYW1lIjoibG9jYWwiLCJ0eXBlIjoibG9jYWwiLCJzZXR0aW5ncyI6eyJ2ZXJzaW9uIjoiMSIsImZvbGRlciI6Ii9maXh0dXJlL2RhdGEvbG9jYWwva2VwdC9tYWNoaW5lcyIsInNvY2tldC1mb2xkZXIiOiIvZml4dHVyZS9kYXRhL2xvY2FsL2tlcHQvc29ja2V0IiwiaXNvbGF0aW9uIjoicHJvY2Vzc2VzIiwiaGlkZSI6IltcIi9maXh0dXJlL2RhdGFcIixcIi9ub25leGlzdGVudFwiXSJ9fSwic3RhZ2UiOiJyZWFkeSIsInBhcmtlZCI6ZmFsc2UsIm5vdGVzIjpbXX1jZXJ0aWZpY2F0ZXMuanNvbiAyMDc2CnsidmVyc2lvbiI6MSwiYXV0aG9yaXR5Ijp7ImNlcnQiOiItLS0tLUJFR0lOIENFUlRJRklDQVRFLS0tLS1cbk1JSUIxVENDQVh1Z0F3SUJBZ0lSQVdidzlCdlpmd1k1b1M2b0dLZ0ZxYjh3Q2dZSUtvWkl6ajBFQXdJd1NqRVBcbk1BMEdBMVVFQ2hNR1ozSnBaM0pwTVRjd05RWURWUVFERXk1bmNtbG5jbWtnUTBFZ09XUTFaamcwWldFdE9EYzNcbll5MDBOamhtTFRnME1qSXRaak16WXpWaFlXSTFZalpsTUI0WERUSTJNVEl5TkRFeE5UWTFORm9YRFRRMk1USXlcbk5qRXhOVFkxTkZvd1NqRVBNQTBHQTFVRUNoTUdaM0pwWjNKcE1UY3dOUVlEVlFRREV5NW5jbWxuY21rZ1EwRWdcbk9XUTFaamcwWldFdE9EYzNZeTAwTmpobUxUZzBNakl0WmpNell6VmhZV0kxWWpabE1Ga3dFd1lIS29aSXpqMENcbkFRWUlLb1pJemowREFRY0RRZ0FFTFUwdnRLUE9ySkRYVjdJTUo2aFVVSzR2VkI0Wjd5KzAwTnRiRGVndWUyVHZcbitrdTZPWnBiQko3S3JHMXMzbU5GcVh0d0R6bERsdkIwZUxoUkpCVEdFNk5DTUVBd0R3WURWUjBUQVFIL0JBVXdcbkF3RUIvekFPQmdOVkhROEJBZjhFQkFNQ0FRWXdIUVlEVlIwT0JCWUVGR0c1aVJUZm9nZHZQMWNHVVhmdTNkWDBcbkUwemxNQW9HQ0NxR1NNNDlCQU1DQTBnQU1FVUNJQy9FYlJNZFppcDJpMnJKMDRMdEM0U2N4MEJnWURhNWJUNVFcbmhPSXpHaWlLQWlFQXFnMTVKOE9JN3Z6RjFWVkd6d3pvczk1UlpSTDQxMEJWWlFYb0xPTkk5Mms9XG4tLS0tLUVORCBDRVJUSUZJQ0FURS0tLS0tXG4iLCJrZXkiOiItLS0tLUJFR0lOIFBSSVZBVEUgS0VZLS0tLS1cbk1JR0hBZ0VBTUJNR0J5cUdTTTQ5QWdFR0NDcUdTTTQ5QXdFSEJHMHdhd0lCQVFRZ3FVeDcyRVZIaWJJUTZQaWxcbk1FZVhDQXBTS2JvbXorR2FjNjBsbkExWE95Q2hSQU5DQUFRdFRTKzBvODZza05kWHNnd25xRlJRcmk5VUhobnZcbkw3VFEyMXNONkM1N1pPLzZTN281bWxzRW5zcXNiV3plWTBXcGUzQVBPVU9XOEhSNHVGRWtGTVlUXG4tLS0tLUVORCBQUklWQVRFIEtFWS0tLS0tXG4ifSwic2VydmVyIjp7ImNlcnQiOiItLS0tLUJFR0lOIENFUlRJRklDQVRFLS0tLS1cbk1JSUNGekNDQWJ5Z0F3SUJBZ0lSQVFIOURQaWVqWGtFUTVMTmdNT0xBa0l3Q2dZSUtvWkl6ajBFQXdJd1NqRVBcbk1BMEdBMVVFQ2hNR1ozSnBaM0pwTVRjd05RWURWUVFERXk1bmNtbG5jbWtnUTBFZ09XUTFaamcwWldFdE9EYzNcbll5MDBOamhtTFRnME1qSXRaak16WXpWaFlXSTFZalpsTUI0WERUSTJNVEl5TkRFeE5UWTFORm9YRFRJM01USXpcbk1URXhOVFkxTkZvd0tqRVBNQTBHQTFVRUNoTUdaM0pwWjNKcE1SY3dGUVlEVlFRREV3NXFkV3AxTFdGd2FYTmxcbmNuWmxjakJaTUJNR0J5cUdTTTQ5QWdFR0NDcUdTTTQ5QXdFSEEwSUFCR3Nwbk01RHBOd0F4OWNZOVRYOU9SYW5cbmpqZjFRNjhqT1pFQmF5eGxDVmlHRnVqV25teER2bC9wS1ZsY2p6ekdwSGNNcUtQTFpaaU9QWktobmNZMUpqbWpcbmdhSXdnWjh3REFZRFZSMFRBUUgvQkFJd0FEQU9CZ05WSFE4QkFmOEVCQU1DQjRBd0V3WURWUjBsQkF3d0NnWUlcbkt3WUJCUVVIQXdFd0tnWURWUjBSQkNNd0lZSU9hblZxZFMxaGNHbHpaWEoyWlhLQ0NXeHZZMkZzYUc5emRJY0VcbmZ3QUFBVEFkQmdOVkhRNEVGZ1FVNTB4Y3hLMUdjYVRtek1mWDlPVE43U0d6S1hZd0h3WURWUjBqQkJnd0ZvQVVcbllibUpGTitpQjI4L1Z3WlJkKzdkMWZRVFRPVXdDZ1lJS29aSXpqMEVBd0lEU1FBd1JnSWhBTGU4cDl1VU1rNjZcbmp4U0xHd0R6R0U0NnBBWEZwRDM4a0Zyd2dkeUlnUFVQQWlFQXljRTJZekcxUWlnSWg5Z0EwZnpLT0dmczYyMWJcbkNVYjFpaGV5clZ1c3NyZz1cbi0tLS0tRU5EIENFUlRJRklDQVRFLS0tLS1cbiIsImtleSI6Ii0tLS0tQkVHSU4gUFJJVkFURSBLRVktLS0tLVxuTUlHSEFnRUFNQk1HQnlxR1NNNDlBZ0VHQ0NxR1NNNDlBd0VIQkcwd2F3SUJBUVFnbjhORFVYYk4zblk1OGgzcVxuN0dMM1JEaWhoZDlSWDkwOEtZcmJpY3Q3bENxaFJBTkNBQVJyS1p6T1E2VGNBTWZYR1BVMS9Ua1dwNDQzOVVPdlxuSXptUkFXc3NaUWxZaGhibzFwNXNRNzVmNlNsWlhJODh4cVIzREtpankyV1lqajJTb1ozR05TWTVcbi0tLS0tRU5EIFBSSVZBVEUgS0VZLS0tLS1cbiJ9fXZhdWx0LWtleS5qc29uIDg2CnsidmVyc2lvbiI6MSwia2V5IjoiN2Y5Nzc5NTcwMWM2MTY0YjM3YTk4NmNiNjQ1YTEwYjZkMTZiMzE0ZDQ5ZjBmMWNjNGJiODJjNGZkMDkxOTA1ZSJ9bW9kZWwuZGIgMTMKc2VlIG1vZGVsLnNxbGNoYXJtcy8yODAyMTAxZWI1NmFhY2Q3NThmNjVhZDQzZTAyNzY2ZWM1YzY0OTNmNzY2NDc2ODk3NmUyMjgwOTdjYTQxY2VlLmNoYXJtIDcKYSBjaGFybaLmViHZCgYXHwrHd/R4B7SLCmHa+XgJqHCKqb4dRWjU
backup/encrypted.base64: Z3JpZ3JpLWJhY2t1cCAxIHNjcnlwdC1hZXMtMjU2LWdjbSAzZTgxODBkMTc2Y2EyNDcyNzc3Y2E5YWRmNTBjMWI5NgpCDvRGSvKeO+0m6Yj3PJqwhEL2Mpl+q9clNuO15cCD0rDsa5pxXuA6Agj8YxOhD7cjbG7wE4+o/DpJQSasnySzjyVDpfIAJWcBJExM6OanATuGgi6hCMmNViawTQNnN4GchKOSgImcp7ENVkU9U+tdTgs6ZMJI6RyK3LISGI0wvKHoI5mc3kgXkezqEgtzh9MGHTtlo/Bp6SaseG63cx8uAQgbe4agWAjl57zymG7THz3v8IzVjwm4cKJEMiIMbjogAXZzrd6hKEPmTSCNQGxOBegN0KFxxvVbpe5gpOtFHQ+rXEDBbq2poAAIJ9iuTzb4A79ZYiAakio1yMPMg6jja9tGywRET4bS/d+aZluU2sK48JqYrmubezPw+slHSDS/ufrdOryZWXRC1bmN1fR1WXKpZj33uJ3djmAyHQGErcf1gJruzQ9lA0AkofNXVAgpV+IvCsym3TdMvaAxwJzwcnl96bW0i2waw5KPdzq326s/5z6qJLYKV1IOIONTjNWracO+Z5ZcCYEK89vB4a7PukNi9tqLGGRp8NyNyiSeBP0ewYYGtpIlS2komplL+ktV4t39qWcH9KL7UtQ+1p5+WETVsrKUYEOd/ZYBEq/qCfYBfnDlO2i3J1/IeH4UFX8zRW838sTAfnlaNLsdXOAY+DiaUrmd9TALkcdXPPyhBw31wiVSjXHRZASebTwhOtZtDBXb/m9kBVFDs4gAzCcFyMiF+AdLyQHNtuRKzZMVyO8A0S91AGdJ6v0QTNqbmLxOSNGy7r3Rq1qt5wbP7X7ZVir06WsyVr30GxXJ1YC/0BtOiqZbrf8f97PD25ZdFsP5OqXCkRgamwO42YgORkq6qHk05E0j+I9RKjyGMaanE9FtRTywZacUnZbcOOmuVvFmNKNLs3iYHMB0dmpCNej/ZklebbPmbwUMBGJfpOsiJt57vmfzvTqjwWluJyi2lpEURm9B7MDrWsQ73w/Nrm4ikKCTDqVTV4/qrmbicKsrQnFYxhvALfaqagzgo/zWz1olNWwqLhO1meBBNDXqTU01H0KXHKZ+c+U9tUgWlurBAvTE+7sO9IG6EeHrugkFJLE6CYLL5sSUvTzjjU9rTMi9ddUPPcZIdDXgmPAqcIFSgDHexwLzYfU9A1vu/4airs5ZmkoY61TOssLWAOMI6LUeu6QowP0conXkKyVDnu8GVpEv3VK3G7hAZVA/1cbegiUki3JM7cDF3Ou3kn3oEeilT6/zRPFJMrzUz+hxpo97Em6AJ8ci2dOHu2n44kmeDQxJdRJlyaTTUXKC0OWCVmV1WlzcixEXDgliedUMhXMZ46AWDFvT2xZl3qjEu2qmj51EA24SD333ArBzRh1b9D03coopEfjCmNPO+xhu01Esz42l6tE1jpR2xhVkXceLsz5AWh7QFviSKIg3czijSplkGOHu47b8cbr6Pnxwz4b6zu48kns5OrzL7ZAOivK5AufgyUIYmsx9AmqIL5zc4QsXGFZegmCJSHCihjFSUfDaM4p6kwrESgfhLcVpZUgxbTPSJ2blUjPapEZxrHmX4LJi9DwEj4jw5sLpk07FnWclorxuv98Rhxtxf7odg9nKG9OCNiC81K4RbUFXpxieHq52RZk0lcqZ3eIntgGRi5tsz2AkZeP/Jqe5c4p2h3xDEnp5mpXEbsbMuUfCBXxwJdRqyNZewunPd8zk2lxXHu5pHVIT9uv/4MNjMtdreUfZGRGjuEcNT5FTzjW6QEZdBFIsquYcriYFLe1MMLJTULjmX+dHWzqEXqy52AGqWuq+vGzwt58BrXEDvSIM3cIDxDgAcRIurQYFZeDPYKFkX+uEzU8YT2MsjiDTwQIdHmBa5K8XXYmgxFjvV6xHGvOfMR465mfgH38+e6eJWoeb1EqqGFeIjgOoj3SjWhJkRF5BFdsGp6UGssoyalIMOg3bw2KulqghcM9LgslsyJ7QdqIBbJu84B0zFSU7yiAXYlu1MfTDsyUkdWWVkeylg8W/0YgEp55JXrAaS1j0OcNxwGx0XdQmSGF0TAGfUX1ZrP3u5TlfjHMzWrB5seL+XJxv64h9pxJGA+igjxYVC13sbG0bpLum8Yq4kony24r0tyxA0RSa1oqUxGHE7sNtKFnzRhf3DS3aU0ns3K1KvvFHWwDO3EoIvqyhlc8LioxlK1d6wcB3eB5Cy4gUM3ehMnfXblk+i2FnBsF4oH3dOKdGNz9DsrXTxxvZvMAwiJENaMfV+IG9oELTBZebIWyaS7tnIECN8geP2ZEKkszSri/wldpoO58v6nmioh5QqbXbaDmdg4f1Lq23NqYfJG7Lf36uIu43PnhNfyfyu8Gq6dWwT1OC0I+VvrOmV1VQseSOSfcI2OM5yEPr+Pp9zA8aOY0kylmb89ZU8i8wxXJ5aT0cFlqLR3engqqdmRPsINh2LqDXyu5o8SbsKMxrXH2omtydOJSWTXoq5kDZyAFikiwSBC+itAw2Wk/C0UHsRF7C0jgVl/z33stIqXIYq/h7ppl+cRTmDigK6OzFQKOgc9iw94r0nYL7EuSiceZIZxeFid52jEyBT33uGr3i1otszenHXf6lmrM1r4Gsqx7EntqEhiU0xwgH19VTdyuAwLFYZtv/cTnMloOI0m13mozjma3Nji6nrdtfsFNTaxP9VF1hjN/DEuDJ2qOGAzwYt7UzOod5N8GQklW5zIrLMZqAqQ+0ERxTYT/a7Ui+Tx8PjtlKaBu2Lnz729x5Fm9jNSS92EFAMQxzeOKHV7kxzUptq6MwVs6BrIAcRusySs4zaC1NatIiXfrUrarsGQUVMX0voLHdLPZWyz4gMB8SziUmWZ2hnvIu976LHk7LJj/9ONcNdd0O4n5KUibmuq3403pfvCBXIfg5IBUZccb1ZitR2YX9OFx/bv4Mjk4BfmQLr0LkTJ8nHWLKQPuBOk/mn2vH4ArKcYoyfJpnILiV3ahTHXgvcIjST050zYI+jDgYvS+gG9daTihsiwav9mxOM5ihmx37fcyWJZaZBViPtcUaWgoVPLW/tUz83XaHmR56JJMb1ZuVQaK4SFXJyIOZ75SIJAqRFeSDZgUWRXgDq1k7uJ3zuVAa+ZoPv5DXQHueCq3NM4nijp+9yDrVJ7X41q2a4ccDRY/76RI/NMLIp1bFupJk6tgrB+tiUxgxuPzCi1VwhkRl5Cnb9z1sLvNF78ZBaym3AYP66Bwz7AZQr8FWCnMW4iirOPBpD4iHemq/zqjxFqlTHg3PXDO0xeKyITmawRlzXnxvinOdocbu76V0+UDezD9Ez56gBdwJcemHrpjSVMcjpqVvERhrX0/XdfRe4fq4vaOmN/h0DHq49FcV1r4yEw8rQ/cJpdICBWVnwiGovS5YZGID7Xn+2c01jmRugIBGNRwjp/VefgJ/O5K8iPGnGeXjC7Hbk64tETriZVeBtQLMBbk6G9t6e3TScBMa6+LbgUecRJg6pgPVeKVg/ilGFNxoKFW9hfYyxqXbibmKaiS84APdM63M6VB4Gy25Ouma2v20sDbVVNIg98b44G4yMG1wfl/fgzCYNYEGooE5Wtpn+K2JoAmznOKmeVhurDqenwT5D9QONMN8jgE/T978PHYKWU3ZhyfskmQPL6RhH5VisVjS1pGV2+sz9Rf4mVbmMdji7XcTqJ/RpNLmdwxBFg0JhuIDhIjx//bR+j7b102hB+90Y33viErsfhDsnpIpJETpmns3eyJsXb7ySuBbc5RciVO6pY7GRjEZlQivCwBPOiwgc794jMO+RxfkBKZgsmJ4TkWslsOoOdeK5iHfTAwXlnVZxluCwEHkGvU2hFnbUl6EAbv9IZ5JfZlA/eek5rNe1zhJE3dciAiLX1RKJpgea97pTrJ+0KilrJbF2Zjl11re//elVTSjmQpFC7lgYTWGc6q3GYzLAuqYnnNL5iWgANPhLX827pS3oomREQH6BW4jJqIomQk2Mcj1fe0L6XuMKu9ZinjZudvWP8AnQeq0vegoMpI=
client/registration.txt: eyJ2ZXJzaW9uIjoxLCJjb250cm9sbGVyIjoia2VwdCIsInJlY29yZCI6eyJ1dWlkIjoiOWQ1Zjg0ZWEtODc3Yy00NjhmLTg0MjItZjMzYzVhYWI1YjZlIiwiYWRkcmVzc2VzIjpbIjEyNy4wLjAuMTozNTA0MSJdLCJjYUNlcnQiOiItLS0tLUJFR0lOIENFUlRJRklDQVRFLS0tLS1cbk1JSUIxVENDQVh1Z0F3SUJBZ0lSQVdidzlCdlpmd1k1b1M2b0dLZ0ZxYjh3Q2dZSUtvWkl6ajBFQXdJd1NqRVBcbk1BMEdBMVVFQ2hNR1ozSnBaM0pwTVRjd05RWURWUVFERXk1bmNtbG5jbWtnUTBFZ09XUTFaamcwWldFdE9EYzNcbll5MDBOamhtTFRnME1qSXRaak16WXpWaFlXSTFZalpsTUI0WERUSTJNVEl5TkRFeE5UWTFORm9YRFRRMk1USXlcbk5qRXhOVFkxTkZvd1NqRVBNQTBHQTFVRUNoTUdaM0pwWjNKcE1UY3dOUVlEVlFRREV5NW5jbWxuY21rZ1EwRWdcbk9XUTFaamcwWldFdE9EYzNZeTAwTmpobUxUZzBNakl0WmpNell6VmhZV0kxWWpabE1Ga3dFd1lIS29aSXpqMENcbkFRWUlLb1pJemowREFRY0RRZ0FFTFUwdnRLUE9ySkRYVjdJTUo2aFVVSzR2VkI0Wjd5KzAwTnRiRGVndWUyVHZcbitrdTZPWnBiQko3S3JHMXMzbU5GcVh0d0R6bERsdkIwZUxoUkpCVEdFNk5DTUVBd0R3WURWUjBUQVFIL0JBVXdcbkF3RUIvekFPQmdOVkhROEJBZjhFQkFNQ0FRWXdIUVlEVlIwT0JCWUVGR0c1aVJUZm9nZHZQMWNHVVhmdTNkWDBcbkUwemxNQW9HQ0NxR1NNNDlCQU1DQTBnQU1FVUNJQy9FYlJNZFppcDJpMnJKMDRMdEM0U2N4MEJnWURhNWJUNVFcbmhPSXpHaWlLQWlFQXFnMTVKOE9JN3Z6RjFWVkd6d3pvczk1UlpSTDQxMEJWWlFYb0xPTkk5Mms9XG4tLS0tLUVORCBDRVJUSUZJQ0FURS0tLS0tXG4iLCJjbG91ZCI6ImxvY2FsIiwicmVnaW9uIjoibG9jYWxob3N0IiwidHlwZSI6ImxvY2FsIiwidXNlciI6Imd1ZXN0IiwicGFzc3dvcmQiOiJncmlncmktdG9rZW4tMGRiM2U5ODI4M2JhZTFiY2E2ZmQzZGRhZDk0YTc4OWNlMTNiMWQ1NGM3NDk5ZjcyNzFkZGZmNGEzOTE1YmExZCJ9fQ
controller/model.sql: |
  CREATE TABLE controllers (
      uuid TEXT NOT NULL PRIMARY KEY, name TEXT NOT NULL, life TEXT NOT NULL CHECK (life IN ('alive', 'dying')),
      epoch BIGINT NOT NULL, ca_cert TEXT NOT NULL, cloud TEXT NOT NULL REFERENCES clouds, model_defaults JSON_TEXT NOT NULL
    );
  CREATE TABLE users (name TEXT NOT NULL PRIMARY KEY, password TEXT NOT NULL);
  CREATE TABLE definitions (name TEXT NOT NULL PRIMARY KEY, definition JSON_TEXT NOT NULL);
  CREATE TABLE defaults (
      cloud TEXT NOT NULL REFERENCES definitions, region TEXT NOT NULL, config JSON_TEXT NOT NULL,
      PRIMARY KEY (cloud, region)
    );
  CREATE TABLE credentials (
      cloud TEXT NOT NULL REFERENCES definitions, name TEXT NOT NULL, auth_type TEXT NOT NULL, sealed TEXT NOT NULL,
      PRIMARY KEY (cloud, name)
    );
  CREATE TABLE clouds (
      id TEXT NOT NULL PRIMARY KEY, name TEXT NOT NULL REFERENCES definitions, type TEXT NOT NULL,
      settings JSON_TEXT NOT NULL, credential TEXT, facts JSON_TEXT NOT NULL,
      FOREIGN KEY (name, credential) REFERENCES credentials
    );
  CREATE TABLE models (
      uuid TEXT NOT NULL PRIMARY KEY, name TEXT NOT NULL, owner TEXT NOT NULL REFERENCES users,
      cloud TEXT NOT NULL REFERENCES clouds, is_controller BOOLEAN NOT NULL, since BIGINT NOT NULL,
      config JSON_TEXT NOT NULL, constraints TEXT NOT NULL, teardown JSON_TEXT, UNIQUE (owner, name)
    );
  CREATE TABLE reports (
      model TEXT NOT NULL PRIMARY KEY, name TEXT NOT NULL, since BIGINT NOT NULL, notes JSON_TEXT NOT NULL,
      abandoned JSON_TEXT NOT NULL
    );
  CREATE TABLE counters (
      model_uuid TEXT NOT NULL REFERENCES models, name TEXT NOT NULL, next BIGINT NOT NULL, PRIMARY KEY (model_uuid, name)
    );
  CREATE TABLE charms (
      model_uuid TEXT NOT NULL REFERENCES models, sha256 TEXT NOT NULL, revision BIGINT NOT NULL,
      definition JSON_TEXT NOT NULL, PRIMARY KEY (model_uuid, sha256)
    );
  CREATE TABLE machines (
      model_uuid TEXT NOT NULL REFERENCES models, id TEXT NOT NULL, life TEXT NOT NULL CHECK (life IN ('alive', 'dying')),
      since BIGINT NOT NULL, base TEXT NOT NULL, constraints TEXT NOT NULL, purpose TEXT NOT NULL, tries BIGINT NOT NULL,
      placement TEXT, failure JSON_TEXT, instance TEXT, credential_hash TEXT, facts JSON_TEXT, keep_instance BOOLEAN NOT NULL,
      published JSON_TEXT, annotations JSON_TEXT NOT NULL,
      PRIMARY KEY (model_uuid, id), FOREIGN KEY (model_uuid, instance) REFERENCES attempts
    );
  CREATE INDEX machines_by_instance ON machines (model_uuid, instance);
  CREATE TABLE attempts (
      model_uuid TEXT NOT NULL REFERENCES models, name TEXT NOT NULL, machine TEXT,
      mark JSON_TEXT NOT NULL, token_hash TEXT, zone TEXT, instance_id TEXT, public_address TEXT,
      addresses JSON_TEXT NOT NULL, display_name TEXT, groups JSON_TEXT NOT NULL, listed BOOLEAN NOT NULL, started_at BIGINT,
      profiles JSON_TEXT NOT NULL, restart TEXT NOT NULL, fate JSON_TEXT, PRIMARY KEY (model_uuid, name),
      FOREIGN KEY (model_uuid, machine) REFERENCES machines, CHECK ((machine IS NULL) <> (fate IS NULL))
    );
  CREATE INDEX attempts_by_machine ON attempts (model_uuid, machine);
  CREATE TABLE applications (
      model_uuid TEXT NOT NULL REFERENCES models, name TEXT NOT NULL, life TEXT NOT NULL CHECK (life IN ('alive', 'dying')),
      charm TEXT NOT NULL, base TEXT NOT NULL, constraints TEXT NOT NULL, config JSON_TEXT NOT NULL,
      config_version BIGINT NOT NULL, exposed BOOLEAN NOT NULL, exposure JSON_TEXT NOT NULL, bindings JSON_TEXT NOT NULL,
      storage JSON_TEXT NOT NULL, trusted BOOLEAN NOT NULL, leader TEXT, term BIGINT NOT NULL,
      leader_settings JSON_TEXT NOT NULL, leader_version BIGINT NOT NULL, status JSON_TEXT, workload_version TEXT NOT NULL,
      origin JSON_TEXT, charm_revision BIGINT NOT NULL, charm_version BIGINT NOT NULL, force_units BOOLEAN NOT NULL,
      annotations JSON_TEXT NOT NULL,
      PRIMARY KEY (model_uuid, name), FOREIGN KEY (model_uuid, charm) REFERENCES charms,
      FOREIGN KEY (model_uuid, leader) REFERENCES units
    );
  CREATE INDEX applications_by_charm ON applications (model_uuid, charm);
  CREATE INDEX applications_by_leader ON applications (model_uuid, leader);
  CREATE TABLE refreshes (
      model_uuid TEXT NOT NULL, application TEXT NOT NULL, previous JSON_TEXT NOT NULL, config JSON_TEXT NOT NULL,
      is_rollback BOOLEAN NOT NULL, rollout JSON_TEXT, PRIMARY KEY (model_uuid, application),
      FOREIGN KEY (model_uuid, application) REFERENCES applications
    );
  CREATE TABLE pools (
      model_uuid TEXT NOT NULL REFERENCES models, name TEXT NOT NULL, provider TEXT NOT NULL,
      attributes JSON_TEXT NOT NULL, PRIMARY KEY (model_uuid, name)
    );
  CREATE TABLE storage (
      model_uuid TEXT NOT NULL REFERENCES models, id TEXT NOT NULL, kind TEXT NOT NULL, since BIGINT NOT NULL,
      pool JSON_TEXT NOT NULL, size BIGINT NOT NULL, unit TEXT, location TEXT NOT NULL, read_only BOOLEAN NOT NULL,
      told BOOLEAN NOT NULL, leaving BOOLEAN NOT NULL, used BOOLEAN NOT NULL, fate TEXT, failure JSON_TEXT,
      PRIMARY KEY (model_uuid, id), FOREIGN KEY (model_uuid, unit) REFERENCES units
    );
  CREATE INDEX storage_by_unit ON storage (model_uuid, unit);
  CREATE TABLE volumes (
      model_uuid TEXT NOT NULL REFERENCES models, name TEXT NOT NULL, storage TEXT, mark JSON_TEXT NOT NULL,
      volume_id TEXT, listed BOOLEAN NOT NULL, holds_data BOOLEAN NOT NULL, instance TEXT, attached JSON_TEXT,
      fate JSON_TEXT, PRIMARY KEY (model_uuid, name), FOREIGN KEY (model_uuid, storage) REFERENCES storage,
      CHECK ((storage IS NULL) <> (fate IS NULL))
    );
  CREATE INDEX volumes_by_storage ON volumes (model_uuid, storage);
  CREATE TABLE groups (
      model_uuid TEXT NOT NULL REFERENCES models, name TEXT NOT NULL, mark JSON_TEXT NOT NULL, group_id TEXT,
      complete BOOLEAN NOT NULL, rules JSON_TEXT NOT NULL, since BIGINT NOT NULL, PRIMARY KEY (model_uuid, name)
    );
  CREATE TABLE firewall_changes (
      model_uuid TEXT NOT NULL REFERENCES models, id BIGINT NOT NULL, since BIGINT NOT NULL, change TEXT NOT NULL,
      reason TEXT NOT NULL, request_id TEXT, PRIMARY KEY (model_uuid, id)
    );
  CREATE TABLE repairs (
      model_uuid TEXT NOT NULL REFERENCES models, id BIGINT NOT NULL, subject TEXT NOT NULL, loss TEXT NOT NULL,
      missing JSON_TEXT NOT NULL, last_seen BIGINT NOT NULL, since BIGINT NOT NULL, suspects JSON_TEXT NOT NULL,
      outcome JSON_TEXT, PRIMARY KEY (model_uuid, id)
    );
  CREATE TABLE trusted_runs (
      model_uuid TEXT NOT NULL REFERENCES models, id BIGINT NOT NULL, unit TEXT NOT NULL, hook TEXT NOT NULL,
      since BIGINT NOT NULL, until BIGINT, PRIMARY KEY (model_uuid, id)
    );
  CREATE TABLE units (
      model_uuid TEXT NOT NULL REFERENCES models, name TEXT NOT NULL, application TEXT NOT NULL, machine TEXT NOT NULL,
      life TEXT NOT NULL CHECK (life IN ('alive', 'dying')), force BOOLEAN NOT NULL, stage TEXT NOT NULL,
      told JSON_TEXT NOT NULL, failure JSON_TEXT, grace_spent BOOLEAN NOT NULL, last_run BIGINT NOT NULL,
      checked_at BIGINT NOT NULL, since BIGINT NOT NULL, workload JSON_TEXT, ports JSON_TEXT NOT NULL, principal TEXT,
      PRIMARY KEY (model_uuid, name), FOREIGN KEY (model_uuid, application) REFERENCES applications,
      FOREIGN KEY (model_uuid, machine) REFERENCES machines, FOREIGN KEY (model_uuid, principal) REFERENCES units
    );
  CREATE INDEX units_by_application ON units (model_uuid, application);
  CREATE INDEX units_by_machine ON units (model_uuid, machine);
  CREATE INDEX units_by_principal ON units (model_uuid, principal);
  CREATE TABLE unit_states (
      model_uuid TEXT NOT NULL, unit TEXT NOT NULL, data JSON_TEXT NOT NULL, PRIMARY KEY (model_uuid, unit),
      FOREIGN KEY (model_uuid, unit) REFERENCES units
    );
  CREATE TABLE relations (
      model_uuid TEXT NOT NULL REFERENCES models, id BIGINT NOT NULL, life TEXT NOT NULL CHECK (life IN ('alive', 'dying')),
      since BIGINT NOT NULL, interface TEXT NOT NULL, provider TEXT NOT NULL, provider_endpoint TEXT NOT NULL,
      requirer TEXT NOT NULL, requirer_endpoint TEXT NOT NULL, scope TEXT NOT NULL, PRIMARY KEY (model_uuid, id),
      UNIQUE (model_uuid, provider, provider_endpoint, requirer, requirer_endpoint),
      FOREIGN KEY (model_uuid, provider) REFERENCES applications, FOREIGN KEY (model_uuid, requirer) REFERENCES applications
    );
  CREATE INDEX relations_by_requirer ON relations (model_uuid, requirer);
  CREATE TABLE members (
      model_uuid TEXT NOT NULL, relation BIGINT NOT NULL, unit TEXT NOT NULL, created BOOLEAN NOT NULL,
      known JSON_TEXT NOT NULL, known_application BIGINT NOT NULL, PRIMARY KEY (model_uuid, relation, unit),
      FOREIGN KEY (model_uuid, relation) REFERENCES relations, FOREIGN KEY (model_uuid, unit) REFERENCES units
    );
  CREATE INDEX members_by_unit ON members (model_uuid, unit);
  CREATE TABLE bags (
      model_uuid TEXT NOT NULL, relation BIGINT NOT NULL, owner TEXT NOT NULL, family TEXT, data JSON_TEXT NOT NULL,
      version BIGINT NOT NULL, PRIMARY KEY (model_uuid, relation, owner), FOREIGN KEY (model_uuid, relation) REFERENCES relations
    );
  CREATE TABLE runs (
      model_uuid TEXT NOT NULL, machine TEXT NOT NULL, id BIGINT NOT NULL, unit TEXT NOT NULL, delivery JSON_TEXT NOT NULL,
      started_at BIGINT NOT NULL, PRIMARY KEY (model_uuid, machine), FOREIGN KEY (model_uuid, machine) REFERENCES machines,
      FOREIGN KEY (model_uuid, unit) REFERENCES units
    );
  CREATE INDEX runs_by_unit ON runs (model_uuid, unit);
  CREATE TABLE secrets (
      model_uuid TEXT NOT NULL REFERENCES models, id TEXT NOT NULL, owner TEXT NOT NULL, label TEXT NOT NULL,
      description TEXT NOT NULL, latest BIGINT NOT NULL, highest BIGINT NOT NULL, rotation TEXT, rotates BIGINT,
      rotating TEXT NOT NULL, auto_prune BOOLEAN NOT NULL, created BIGINT NOT NULL, updated BIGINT NOT NULL,
      PRIMARY KEY (model_uuid, id)
    );
  CREATE TABLE secret_revisions (
      model_uuid TEXT NOT NULL, secret TEXT NOT NULL, revision BIGINT NOT NULL, owner TEXT NOT NULL, sealed TEXT NOT NULL,
      expires BIGINT, reminder BIGINT, expired_due BOOLEAN NOT NULL, unused TEXT NOT NULL, created BIGINT NOT NULL,
      updated BIGINT NOT NULL, PRIMARY KEY (model_uuid, secret, revision), FOREIGN KEY (model_uuid, secret) REFERENCES secrets
    );
  CREATE TABLE secret_grants (
      model_uuid TEXT NOT NULL, id TEXT NOT NULL, secret TEXT NOT NULL, target TEXT NOT NULL, relation BIGINT,
      PRIMARY KEY (model_uuid, id), FOREIGN KEY (model_uuid, secret) REFERENCES secrets,
      FOREIGN KEY (model_uuid, relation) REFERENCES relations
    );
  CREATE INDEX secret_grants_by_secret ON secret_grants (model_uuid, secret);
  CREATE INDEX secret_grants_by_relation ON secret_grants (model_uuid, relation);
  CREATE TABLE secret_readers (
      model_uuid TEXT NOT NULL, secret TEXT NOT NULL, unit TEXT NOT NULL, label TEXT NOT NULL, tracked BIGINT,
      told BIGINT NOT NULL, PRIMARY KEY (model_uuid, secret, unit), FOREIGN KEY (model_uuid, secret) REFERENCES secrets,
      FOREIGN KEY (model_uuid, unit) REFERENCES units
    );
  CREATE INDEX secret_readers_by_unit ON secret_readers (model_uuid, unit);
  CREATE TABLE operations (
      model_uuid TEXT NOT NULL REFERENCES models, id BIGINT NOT NULL, action TEXT NOT NULL, params JSON_TEXT NOT NULL,
      parallel BOOLEAN NOT NULL, execution_group TEXT NOT NULL, enqueued BIGINT NOT NULL, local JSON_TEXT,
      size BIGINT NOT NULL, PRIMARY KEY (model_uuid, id)
    );
  CREATE TABLE tasks (
      model_uuid TEXT NOT NULL, id BIGINT NOT NULL, operation BIGINT NOT NULL, machine TEXT NOT NULL, unit TEXT,
      status TEXT NOT NULL, run BIGINT, started BIGINT, completed BIGINT, message TEXT NOT NULL, results JSON_TEXT NOT NULL,
      PRIMARY KEY (model_uuid, id), FOREIGN KEY (model_uuid, operation) REFERENCES operations
    );
  CREATE INDEX tasks_by_operation ON tasks (model_uuid, operation);
  CREATE TABLE task_logs (
      model_uuid TEXT NOT NULL, task BIGINT NOT NULL, line BIGINT NOT NULL, time BIGINT NOT NULL, message TEXT NOT NULL,
      PRIMARY KEY (model_uuid, task, line), FOREIGN KEY (model_uuid, task) REFERENCES tasks
    );
  CREATE TABLE reboots (
      model_uuid TEXT NOT NULL, machine TEXT NOT NULL, boot TEXT NOT NULL, asked_by TEXT NOT NULL,
      PRIMARY KEY (model_uuid, machine), FOREIGN KEY (model_uuid, machine) REFERENCES machines
    );
  CREATE TABLE resources (
      model_uuid TEXT NOT NULL, application TEXT NOT NULL, name TEXT NOT NULL, content JSON_TEXT NOT NULL,
      PRIMARY KEY (model_uuid, application, name), FOREIGN KEY (model_uuid, application) REFERENCES applications
    );
  CREATE TABLE unit_resources (
      model_uuid TEXT NOT NULL, unit TEXT NOT NULL, name TEXT NOT NULL, content JSON_TEXT NOT NULL,
      PRIMARY KEY (model_uuid, unit, name), FOREIGN KEY (model_uuid, unit) REFERENCES units
    );
  CREATE TABLE annotations (
      model_uuid TEXT NOT NULL REFERENCES models, entity TEXT NOT NULL, data JSON_TEXT NOT NULL,
      PRIMARY KEY (model_uuid, entity)
    );
  CREATE TABLE accounts (
      name TEXT NOT NULL PRIMARY KEY REFERENCES users, display_name TEXT NOT NULL, disabled BOOLEAN NOT NULL,
      since BIGINT NOT NULL, last_login BIGINT, invitation JSON_TEXT
    );
  CREATE TABLE sessions (
      hash TEXT NOT NULL PRIMARY KEY, account TEXT NOT NULL REFERENCES accounts, since BIGINT NOT NULL
    );
  CREATE TABLE grants (
      account TEXT NOT NULL REFERENCES accounts, scope TEXT NOT NULL, target TEXT NOT NULL, level TEXT NOT NULL,
      PRIMARY KEY (account, scope, target)
    );
  CREATE TABLE credential_owners (
      cloud TEXT NOT NULL, name TEXT NOT NULL, account TEXT NOT NULL REFERENCES accounts, PRIMARY KEY (cloud, name),
      FOREIGN KEY (cloud, name) REFERENCES credentials
    );
  CREATE TABLE blocks (
      model_uuid TEXT NOT NULL REFERENCES models, commands TEXT NOT NULL, message TEXT NOT NULL,
      PRIMARY KEY (model_uuid, commands)
    );
  CREATE TABLE authorities (
      serial BIGINT PRIMARY KEY, stage TEXT NOT NULL, cert TEXT NOT NULL, sealed_key TEXT, link TEXT,
      since BIGINT NOT NULL, users JSON_TEXT NOT NULL
    );
  CREATE TABLE history (
      id INTEGER PRIMARY KEY, model_uuid TEXT NOT NULL REFERENCES models ON DELETE CASCADE, source TEXT NOT NULL,
      serial BIGINT NOT NULL, time BIGINT NOT NULL, actor TEXT NOT NULL, entities TEXT NOT NULL, what TEXT NOT NULL,
      why TEXT NOT NULL, UNIQUE (model_uuid, source, serial)
    );
  CREATE TABLE write_probe (id INTEGER PRIMARY KEY, count BIGINT NOT NULL);
  CREATE TABLE restores (
      model_uuid TEXT PRIMARY KEY REFERENCES models, epoch BIGINT NOT NULL, accepted BOOLEAN NOT NULL,
      machines JSON_TEXT NOT NULL, instances JSON_TEXT NOT NULL, volumes JSON_TEXT NOT NULL
    );
  CREATE TABLE status_logs (
      model_uuid TEXT NOT NULL REFERENCES models, kind TEXT NOT NULL, entity TEXT NOT NULL, page BIGINT NOT NULL,
      entries JSON_TEXT NOT NULL, lasting JSON_TEXT, PRIMARY KEY (model_uuid, kind, entity)
    );
  CREATE TABLE status_pages (
      model_uuid TEXT NOT NULL REFERENCES models, kind TEXT NOT NULL, entity TEXT NOT NULL, slot BIGINT NOT NULL,
      page BIGINT NOT NULL, entries JSON_TEXT NOT NULL, PRIMARY KEY (model_uuid, kind, entity, slot)
    );
  INSERT INTO "controllers" VALUES ('9d5f84ea-877c-468f-8422-f33c5aab5b6e', 'kept', 'alive', 1, '-----BEGIN CERTIFICATE-----
  MIIB5zCCAY2gAwIBAgIRAXcVoizUu+sUrUoPqLnzEIgwCgYIKoZIzj0EAwIwUzEP
  MA0GA1UEChMGZ3JpZ3JpMUAwPgYDVQQDEzdncmlncmkgQ0EgOWQ1Zjg0ZWEtODc3
  Yy00NjhmLTg0MjItZjMzYzVhYWI1YjZlIDE5NzM4NDYyMB4XDTI2MTIyNDExNTY1
  NFoXDTQ2MTIyNjExNTcxNVowUzEPMA0GA1UEChMGZ3JpZ3JpMUAwPgYDVQQDEzdn
  cmlncmkgQ0EgOWQ1Zjg0ZWEtODc3Yy00NjhmLTg0MjItZjMzYzVhYWI1YjZlIDE5
  NzM4NDYyMFkwEwYHKoZIzj0CAQYIKoZIzj0DAQcDQgAE4tpK3Tm0dlrVqjxzQi/O
  2TKOgSHvCnc1gIrL/XlG4/a3wfYHi5kbc6CXyddBG4lBNvE1f+uXIXAoS0aDvYzh
  5qNCMEAwDwYDVR0TAQH/BAUwAwEB/zAOBgNVHQ8BAf8EBAMCAQYwHQYDVR0OBBYE
  FOoStQkkD2lsDp2jQTXPGBNaJxqrMAoGCCqGSM49BAMCA0gAMEUCIQDNO24DPZeP
  vlqhpJhqPgKIiNazRrRt54tqIm1e8ffNTgIgReeNjaGOEVLbNiehq0Y/mSGip9Mr
  wJXX1UIh4+BC59k=
  -----END CERTIFICATE-----
  -----BEGIN CERTIFICATE-----
  MIIB6DCCAY2gAwIBAgIRAaZ9SAvq06FIo8AdSZG1J7IwCgYIKoZIzj0EAwIwUzEP
  MA0GA1UEChMGZ3JpZ3JpMUAwPgYDVQQDEzdncmlncmkgQ0EgOWQ1Zjg0ZWEtODc3
  Yy00NjhmLTg0MjItZjMzYzVhYWI1YjZlIGIxMmVjYzMwMB4XDTI2MTIyNDExNTY1
  NFoXDTQ2MTIyNjExNTcxOVowUzEPMA0GA1UEChMGZ3JpZ3JpMUAwPgYDVQQDEzdn
  cmlncmkgQ0EgOWQ1Zjg0ZWEtODc3Yy00NjhmLTg0MjItZjMzYzVhYWI1YjZlIGIx
  MmVjYzMwMFkwEwYHKoZIzj0CAQYIKoZIzj0DAQcDQgAEhiii00FtIsOXYkjXv9mb
  a9xv2qg6mZR/SOqvmvrRcrGT29ehxL2Ov/zR/ETRXPP2GovwKmkf78NqYr+JXS+o
  8qNCMEAwDwYDVR0TAQH/BAUwAwEB/zAOBgNVHQ8BAf8EBAMCAQYwHQYDVR0OBBYE
  FOgJE6uhKarhaEeIlqMWNKH4HzAtMAoGCCqGSM49BAMCA0kAMEYCIQDFul4jNKPo
  J9Am5CcZCBRHtkPZzRCLX8HCv69NFevYBwIhALdYrARlYHXsK5bawrbgurYNZZ7s
  340wOfIq+G7hIrxW
  -----END CERTIFICATE-----
  ', 'local', '{}');
  INSERT INTO "users" VALUES ('admin', 'sha256:c8b697c79d8523de3a674cfe21d26e7105105f5a1e5bfdaf9efce63ae62ead56');
  INSERT INTO "users" VALUES ('guest', 'scrypt1:4c87a9e4684ad5a1adabeed8725e26e4:7f957fba496659dd3a8d7ccf721cbbba8728da133eaae287899ea92c0d684e4c');
  INSERT INTO "definitions" VALUES ('local', '{"type":"local","authTypes":["empty"],"endpoint":"","regions":[{"name":"localhost","endpoint":""}],"config":{},"caCertificates":[]}');
  INSERT INTO "clouds" VALUES ('local', 'local', 'local', '{"version":"1","folder":"/fixture/data/local/kept/machines","socket-folder":"/fixture/data/local/kept/socket","isolation":"processes","hide":"[\"/fixture/data\",\"/nonexistent\"]","identity":"local:/fixture/data/local/kept/machines"}', NULL, '{"identity":"local:/fixture/data/local/kept/machines","bases":["debian@12"],"architecture":"amd64","constraints":["arch"],"zones":[],"isolated":false}');
  INSERT INTO "models" VALUES ('e56906ab-949a-484d-817a-ddfb4b936ccf', 'controller', 'admin', 'local', 1, 1798718217903, '{}', '', NULL);
  INSERT INTO "models" VALUES ('4b36d527-c423-4b5b-822d-b9581cb5c398', 'shop', 'admin', 'local', 0, 1798718219332, '{}', '', NULL);
  INSERT INTO "counters" VALUES ('4b36d527-c423-4b5b-822d-b9581cb5c398', 'charm recorder', 1);
  INSERT INTO "counters" VALUES ('4b36d527-c423-4b5b-822d-b9581cb5c398', 'relation', 3);
  INSERT INTO "counters" VALUES ('4b36d527-c423-4b5b-822d-b9581cb5c398', 'machine', 1);
  INSERT INTO "counters" VALUES ('4b36d527-c423-4b5b-822d-b9581cb5c398', 'unit db', 1);
  INSERT INTO "counters" VALUES ('4b36d527-c423-4b5b-822d-b9581cb5c398', 'unit web', 1);
  INSERT INTO "counters" VALUES ('4b36d527-c423-4b5b-822d-b9581cb5c398', 'run', 17);
  INSERT INTO "counters" VALUES ('4b36d527-c423-4b5b-822d-b9581cb5c398', 'secret bytes', 187);
  INSERT INTO "counters" VALUES ('4b36d527-c423-4b5b-822d-b9581cb5c398', 'task', 2);
  INSERT INTO "charms" VALUES ('4b36d527-c423-4b5b-822d-b9581cb5c398', 'a8262e912653880b17ca56c576ef765570b1893cac99285c2001cb4f844d1944', 0, '{"name":"recorder","summary":"Writes down its hooks","description":"For tests. All units of a machine share one journal, which outlasts them.","subordinate":false,"kubernetes":false,"endpoints":[{"name":"out","role":"provider","interface":"recorded","scope":"global","limit":null,"optional":false},{"name":"in","role":"requirer","interface":"recorded","scope":"global","limit":null,"optional":false},{"name":"peer","role":"peer","interface":"recorded-peer","scope":"global","limit":null,"optional":false},{"name":"juju-info","role":"provider","interface":"juju-info","scope":"global","limit":null,"optional":false}],"extraBindings":[],"bases":[],"storage":[],"resources":[],"unmetAssumptions":[],"options":{"script":{"type":"string","default":"","description":"Shell text that every hook runs, with the functions of dispatch."},"value":{"type":"string","default":"","description":"Something to change."}},"actions":{},"lxdProfile":null,"revision":0}');
  INSERT INTO "machines" VALUES ('4b36d527-c423-4b5b-822d-b9581cb5c398', '0', 'alive', 1798718252078, 'debian@12', '', 'units', 1, NULL, NULL, 'grigri-b5c398-0-ac6c1a', '67f11129645399a29c946b73496be966d543304570f71a77636dc11d27edaf97', '{"boot":"d0df60d3-dfbf-4228-8609-84e5ac797b59","hostname":"host","cores":2,"memory":24102,"interfaces":[{"name":"lo","mac":"00:00:00:00:00:00","address":"127.0.0.1","cidr":"127.0.0.0/8"}],"authorities":["981b09bb81e77c7b","3f1aa03f012183c8"],"agent":{"version":"0.1.0","sha256":"7bb9337078745428d42be1cdda614a6b7f7a428e8fbc07fa342817b70319bcc2"}}', 0, NULL, '{}');
  INSERT INTO "attempts" VALUES ('4b36d527-c423-4b5b-822d-b9581cb5c398', 'grigri-b5c398-0-ac6c1a', '0', '{"version":1,"controller":"9d5f84ea-877c-468f-8422-f33c5aab5b6e","model":"4b36d527-c423-4b5b-822d-b9581cb5c398","machine":"0","attempt":"ac6c1a","name":"grigri-b5c398-0-ac6c1a"}', NULL, NULL, 'local-eb5671204461', NULL, '[]', NULL, '[]', 1, NULL, '{"asked":{},"pending":[]}', 'none', NULL);
  INSERT INTO "applications" VALUES ('4b36d527-c423-4b5b-822d-b9581cb5c398', 'db', 'alive', 'a8262e912653880b17ca56c576ef765570b1893cac99285c2001cb4f844d1944', 'debian@12', '', '{"script":"on start status-set active"}', 0, 0, '{}', '{}', '{}', 0, 'db/0', 1, '{}', 1, NULL, '', NULL, 0, 0, 0, '{}');
  INSERT INTO "applications" VALUES ('4b36d527-c423-4b5b-822d-b9581cb5c398', 'web', 'alive', 'a8262e912653880b17ca56c576ef765570b1893cac99285c2001cb4f844d1944', 'debian@12', '', '{"script":""}', 0, 0, '{}', '{}', '{}', 0, 'web/0', 1, '{}', 1, NULL, '', NULL, 0, 0, 0, '{}');
  INSERT INTO "units" VALUES ('4b36d527-c423-4b5b-822d-b9581cb5c398', 'db/0', 'db', '0', 'alive', 0, 'started', '{"config":0,"address":"127.0.0.1","term":1,"leaderVersion":-1,"boot":"d0df60d3-dfbf-4228-8609-84e5ac797b59","charm":"a8262e912653880b17ca56c576ef765570b1893cac99285c2001cb4f844d1944","charmVersion":0}', NULL, 0, 16, 1798718225789, 1798718253151, '{"status":"active","message":"","since":1798718225737,"byCharm":true}', '[]', NULL);
  INSERT INTO "units" VALUES ('4b36d527-c423-4b5b-822d-b9581cb5c398', 'web/0', 'web', '0', 'alive', 0, 'started', '{"config":0,"address":"127.0.0.1","term":1,"leaderVersion":-1,"boot":"d0df60d3-dfbf-4228-8609-84e5ac797b59","charm":"a8262e912653880b17ca56c576ef765570b1893cac99285c2001cb4f844d1944","charmVersion":0}', NULL, 0, 15, 1798718225905, 1798718226375, '{"status":"unknown","message":"","since":1798718225906,"byCharm":false}', '[]', NULL);
  INSERT INTO "relations" VALUES ('4b36d527-c423-4b5b-822d-b9581cb5c398', 0, 'alive', 1798718220830, 'recorded-peer', 'db', 'peer', 'db', 'peer', 'global');
  INSERT INTO "relations" VALUES ('4b36d527-c423-4b5b-822d-b9581cb5c398', 1, 'alive', 1798718222244, 'recorded-peer', 'web', 'peer', 'web', 'peer', 'global');
  INSERT INTO "relations" VALUES ('4b36d527-c423-4b5b-822d-b9581cb5c398', 2, 'alive', 1798718223324, 'recorded', 'db', 'out', 'web', 'in', 'global');
  INSERT INTO "members" VALUES ('4b36d527-c423-4b5b-822d-b9581cb5c398', 0, 'db/0', 1, '{}', 0);
  INSERT INTO "members" VALUES ('4b36d527-c423-4b5b-822d-b9581cb5c398', 2, 'db/0', 1, '{"web/0":1}', 0);
  INSERT INTO "members" VALUES ('4b36d527-c423-4b5b-822d-b9581cb5c398', 1, 'web/0', 1, '{}', 0);
  INSERT INTO "members" VALUES ('4b36d527-c423-4b5b-822d-b9581cb5c398', 2, 'web/0', 1, '{"db/0":1}', 0);
  INSERT INTO "bags" VALUES ('4b36d527-c423-4b5b-822d-b9581cb5c398', 0, 'db/0', NULL, '{"private-address":"127.0.0.1","ingress-address":"127.0.0.1","egress-subnets":"127.0.0.1/32"}', 1);
  INSERT INTO "bags" VALUES ('4b36d527-c423-4b5b-822d-b9581cb5c398', 2, 'db/0', NULL, '{"private-address":"127.0.0.1","ingress-address":"127.0.0.1","egress-subnets":"127.0.0.1/32"}', 1);
  INSERT INTO "bags" VALUES ('4b36d527-c423-4b5b-822d-b9581cb5c398', 1, 'web/0', NULL, '{"private-address":"127.0.0.1","ingress-address":"127.0.0.1","egress-subnets":"127.0.0.1/32"}', 1);
  INSERT INTO "bags" VALUES ('4b36d527-c423-4b5b-822d-b9581cb5c398', 2, 'web/0', NULL, '{"private-address":"127.0.0.1","ingress-address":"127.0.0.1","egress-subnets":"127.0.0.1/32"}', 1);
  INSERT INTO "secrets" VALUES ('4b36d527-c423-4b5b-822d-b9581cb5c398', '0aa76a0fb2d17a160670', '<model>', 'key', '', 1, 1, NULL, NULL, 'no', 0, 1798718224005, 1798718224005);
  INSERT INTO "secret_revisions" VALUES ('4b36d527-c423-4b5b-822d-b9581cb5c398', '0aa76a0fb2d17a160670', 1, '<model>', 'v1:kq5u85m2gCGU85QBj75NEUTQVzEsoc/MSgDf36E4dzpMEFDSQ+QDWSyerknjH0bJRkPhxdPgyD8LZJmL77MF2uGbyjTjccB+ACopbhP19bQlK9z+7+nmGjG6fDjlF4fIiKKIBD1CFT/5BoD3+ESlJyZzcl6KOZqo0me682EDNgLUpbJmbiqh+HqG', NULL, NULL, 0, 'no', 1798718224005, 1798718224005);
  INSERT INTO "operations" VALUES ('4b36d527-c423-4b5b-822d-b9581cb5c398', 1, 'juju-exec', '{"command":"sleep 600","timeout":0}', 1, '', 1798718253124, NULL, 35);
  INSERT INTO "tasks" VALUES ('4b36d527-c423-4b5b-822d-b9581cb5c398', 2, 1, '0', 'db/0', 'running', 16, 1798718253151, NULL, '', '{}');
  INSERT INTO "accounts" VALUES ('admin', 'admin', 0, 1798718217903, NULL, NULL);
  INSERT INTO "accounts" VALUES ('guest', '', 0, 1798718231398, NULL, NULL);
  INSERT INTO "grants" VALUES ('admin', 'controller', '', 'superuser');
  INSERT INTO "grants" VALUES ('admin', 'model', 'e56906ab-949a-484d-817a-ddfb4b936ccf', 'admin');
  INSERT INTO "grants" VALUES ('admin', 'model', '4b36d527-c423-4b5b-822d-b9581cb5c398', 'admin');
  INSERT INTO "grants" VALUES ('guest', 'controller', '', 'login');
  INSERT INTO "authorities" VALUES (1, 'retired', '-----BEGIN CERTIFICATE-----
  MIIB1TCCAXugAwIBAgIRAWbw9BvZfwY5oS6oGKgFqb8wCgYIKoZIzj0EAwIwSjEP
  MA0GA1UEChMGZ3JpZ3JpMTcwNQYDVQQDEy5ncmlncmkgQ0EgOWQ1Zjg0ZWEtODc3
  Yy00NjhmLTg0MjItZjMzYzVhYWI1YjZlMB4XDTI2MTIyNDExNTY1NFoXDTQ2MTIy
  NjExNTY1NFowSjEPMA0GA1UEChMGZ3JpZ3JpMTcwNQYDVQQDEy5ncmlncmkgQ0Eg
  OWQ1Zjg0ZWEtODc3Yy00NjhmLTg0MjItZjMzYzVhYWI1YjZlMFkwEwYHKoZIzj0C
  AQYIKoZIzj0DAQcDQgAELU0vtKPOrJDXV7IMJ6hUUK4vVB4Z7y+00NtbDegue2Tv
  +ku6OZpbBJ7KrG1s3mNFqXtwDzlDlvB0eLhRJBTGE6NCMEAwDwYDVR0TAQH/BAUw
  AwEB/zAOBgNVHQ8BAf8EBAMCAQYwHQYDVR0OBBYEFGG5iRTfogdvP1cGUXfu3dX0
  E0zlMAoGCCqGSM49BAMCA0gAMEUCIC/EbRMdZip2i2rJ04LtC4Scx0BgYDa5bT5Q
  hOIzGiiKAiEAqg15J8OI7vzF1VVGzwzos95RZRL410BVZQXoLONI92k=
  -----END CERTIFICATE-----
  ', NULL, NULL, 1798718236540, '[]');
  INSERT INTO "authorities" VALUES (2, 'current', '-----BEGIN CERTIFICATE-----
  MIIB5zCCAY2gAwIBAgIRAXcVoizUu+sUrUoPqLnzEIgwCgYIKoZIzj0EAwIwUzEP
  MA0GA1UEChMGZ3JpZ3JpMUAwPgYDVQQDEzdncmlncmkgQ0EgOWQ1Zjg0ZWEtODc3
  Yy00NjhmLTg0MjItZjMzYzVhYWI1YjZlIDE5NzM4NDYyMB4XDTI2MTIyNDExNTY1
  NFoXDTQ2MTIyNjExNTcxNVowUzEPMA0GA1UEChMGZ3JpZ3JpMUAwPgYDVQQDEzdn
  cmlncmkgQ0EgOWQ1Zjg0ZWEtODc3Yy00NjhmLTg0MjItZjMzYzVhYWI1YjZlIDE5
  NzM4NDYyMFkwEwYHKoZIzj0CAQYIKoZIzj0DAQcDQgAE4tpK3Tm0dlrVqjxzQi/O
  2TKOgSHvCnc1gIrL/XlG4/a3wfYHi5kbc6CXyddBG4lBNvE1f+uXIXAoS0aDvYzh
  5qNCMEAwDwYDVR0TAQH/BAUwAwEB/zAOBgNVHQ8BAf8EBAMCAQYwHQYDVR0OBBYE
  FOoStQkkD2lsDp2jQTXPGBNaJxqrMAoGCCqGSM49BAMCA0gAMEUCIQDNO24DPZeP
  vlqhpJhqPgKIiNazRrRt54tqIm1e8ffNTgIgReeNjaGOEVLbNiehq0Y/mSGip9Mr
  wJXX1UIh4+BC59k=
  -----END CERTIFICATE-----
  ', 'v1:dnc3r+rx0WQR9ctIKKJ1w45vUf/GsjUHrNIr+9m5A1UoE+SBO/qjrAZ0ZZhCAyAXyGhll27cOqhR+Stm7m2rQBzTL5Hx/xlr7B/EwW5kWF/kCfj5LhD4hhGdzFj4hXGANBD5ygLu35qrNWufX1yScOXOoizl9Wy6Fkif2B2YHEAGMmqUkM61gpVxR0NMfCNjtfs0bHXmxc159U19puYu6g6MR2Hk7TsAzTWIgNcOmxixLG/j3vJE87uocdT3htQhAvUuXY8szxcnm7otlxTae8cvsu2W8lJkD8qMW/hyH7wwKCVzsVOfrCYaKMNJpsUfxqkmTN+ZRlvV5MSuxFOrhdGd0OHcL8eNXOhrhxE=', '-----BEGIN CERTIFICATE-----
  MIIB/zCCAaWgAwIBAgIRATSN1lNRuma3nwcAVgi++PEwCgYIKoZIzj0EAwIwSjEP
  MA0GA1UEChMGZ3JpZ3JpMTcwNQYDVQQDEy5ncmlncmkgQ0EgOWQ1Zjg0ZWEtODc3
  Yy00NjhmLTg0MjItZjMzYzVhYWI1YjZlMB4XDTI2MTIyNDExNTY1NFoXDTQ2MTIy
  NjExNTcxNVowUzEPMA0GA1UEChMGZ3JpZ3JpMUAwPgYDVQQDEzdncmlncmkgQ0Eg
  OWQ1Zjg0ZWEtODc3Yy00NjhmLTg0MjItZjMzYzVhYWI1YjZlIDE5NzM4NDYyMFkw
  EwYHKoZIzj0CAQYIKoZIzj0DAQcDQgAE4tpK3Tm0dlrVqjxzQi/O2TKOgSHvCnc1
  gIrL/XlG4/a3wfYHi5kbc6CXyddBG4lBNvE1f+uXIXAoS0aDvYzh5qNjMGEwDwYD
  VR0TAQH/BAUwAwEB/zAOBgNVHQ8BAf8EBAMCAQYwHQYDVR0OBBYEFOoStQkkD2ls
  Dp2jQTXPGBNaJxqrMB8GA1UdIwQYMBaAFGG5iRTfogdvP1cGUXfu3dX0E0zlMAoG
  CCqGSM49BAMCA0gAMEUCICuvEpUO34OHdYYzpecO+LPtEFcpVQxwombBPyxaaSEP
  AiEA51+omRFJYOa5VJEkb2Bz4DTjdC55jbgV7vFZNJgpN4k=
  -----END CERTIFICATE-----
  ', 1798718236540, '["admin"]');
  INSERT INTO "authorities" VALUES (3, 'next', '-----BEGIN CERTIFICATE-----
  MIIB6DCCAY2gAwIBAgIRAaZ9SAvq06FIo8AdSZG1J7IwCgYIKoZIzj0EAwIwUzEP
  MA0GA1UEChMGZ3JpZ3JpMUAwPgYDVQQDEzdncmlncmkgQ0EgOWQ1Zjg0ZWEtODc3
  Yy00NjhmLTg0MjItZjMzYzVhYWI1YjZlIGIxMmVjYzMwMB4XDTI2MTIyNDExNTY1
  NFoXDTQ2MTIyNjExNTcxOVowUzEPMA0GA1UEChMGZ3JpZ3JpMUAwPgYDVQQDEzdn
  cmlncmkgQ0EgOWQ1Zjg0ZWEtODc3Yy00NjhmLTg0MjItZjMzYzVhYWI1YjZlIGIx
  MmVjYzMwMFkwEwYHKoZIzj0CAQYIKoZIzj0DAQcDQgAEhiii00FtIsOXYkjXv9mb
  a9xv2qg6mZR/SOqvmvrRcrGT29ehxL2Ov/zR/ETRXPP2GovwKmkf78NqYr+JXS+o
  8qNCMEAwDwYDVR0TAQH/BAUwAwEB/zAOBgNVHQ8BAf8EBAMCAQYwHQYDVR0OBBYE
  FOgJE6uhKarhaEeIlqMWNKH4HzAtMAoGCCqGSM49BAMCA0kAMEYCIQDFul4jNKPo
  J9Am5CcZCBRHtkPZzRCLX8HCv69NFevYBwIhALdYrARlYHXsK5bawrbgurYNZZ7s
  340wOfIq+G7hIrxW
  -----END CERTIFICATE-----
  ', 'v1:QyRYF0KjntZq6iRKGYZQ1eHU/MjfJuTQ6+NFN1LoZpZoMRzlFCleD7zVWgPMxPuZtmBDf8XOxlno1mqX8ngqnDLQb1hjRB+h/6CJvkg9GkPlRdumUUXYBj0mnelM7sjxxVPlmhMhek3G4nfh1qGXf6ge1Mr5ual+hyN3R7veuF29UoSPetVkO0PjAJBuG+ocLdIu37ZT73w+I9GqY6p5e0ddRkzhhyaonLSCxaAE9kMzs5+eRgaUWfMyd57KJP4halVG/9un2hoys09BipgzrZbee8wRcXekDQOsV/WlMgUG6eAdOroLgbb1B7pVSlC2K3RaAw3BAjCt/q6gdyyNkzDPeShERy4UfT2ega4=', '-----BEGIN CERTIFICATE-----
  MIICCDCCAa6gAwIBAgIRAYzrcIbIRrzAeG3M0fFmqPkwCgYIKoZIzj0EAwIwUzEP
  MA0GA1UEChMGZ3JpZ3JpMUAwPgYDVQQDEzdncmlncmkgQ0EgOWQ1Zjg0ZWEtODc3
  Yy00NjhmLTg0MjItZjMzYzVhYWI1YjZlIDE5NzM4NDYyMB4XDTI2MTIyNDExNTY1
  NFoXDTQ2MTIyNjExNTcxOVowUzEPMA0GA1UEChMGZ3JpZ3JpMUAwPgYDVQQDEzdn
  cmlncmkgQ0EgOWQ1Zjg0ZWEtODc3Yy00NjhmLTg0MjItZjMzYzVhYWI1YjZlIGIx
  MmVjYzMwMFkwEwYHKoZIzj0CAQYIKoZIzj0DAQcDQgAEhiii00FtIsOXYkjXv9mb
  a9xv2qg6mZR/SOqvmvrRcrGT29ehxL2Ov/zR/ETRXPP2GovwKmkf78NqYr+JXS+o
  8qNjMGEwDwYDVR0TAQH/BAUwAwEB/zAOBgNVHQ8BAf8EBAMCAQYwHQYDVR0OBBYE
  FOgJE6uhKarhaEeIlqMWNKH4HzAtMB8GA1UdIwQYMBaAFOoStQkkD2lsDp2jQTXP
  GBNaJxqrMAoGCCqGSM49BAMCA0gAMEUCIE4Tsb3uyCMTGsKM6L3gwLL+7s3tmED7
  NiF8O8g0YkvnAiEAnp2nNZAV2DvPEpKEUUVWLsYlgKXyqTCy9I71/OzW0NU=
  -----END CERTIFICATE-----
  ', 1798718240438, '["admin"]');
  INSERT INTO "history" VALUES (1, '4b36d527-c423-4b5b-822d-b9581cb5c398', 'user', 1, 1798718219332, 'admin', '  ', 'Added model "shop"', 'add-model');
  INSERT INTO "history" VALUES (2, '4b36d527-c423-4b5b-822d-b9581cb5c398', 'user', 2, 1798718220830, 'admin', ' db ', 'Deployed "db" from local charm "recorder", revision 0, on debian@12', 'deploy');
  INSERT INTO "history" VALUES (3, '4b36d527-c423-4b5b-822d-b9581cb5c398', 'user', 3, 1798718220830, 'admin', ' db/0 0 ', 'Added unit db/0 on machine 0', 'deploy');
  INSERT INTO "history" VALUES (4, '4b36d527-c423-4b5b-822d-b9581cb5c398', 'grigri', 1, 1798718220920, '', ' 0 ', 'machine 0: creating grigri-b5c398-0-ac6c1a', 'it has no instance');
  INSERT INTO "history" VALUES (5, '4b36d527-c423-4b5b-822d-b9581cb5c398', 'grigri', 2, 1798718221170, '', ' 0 ', 'machine 0: starting grigri-b5c398-0-ac6c1a', 'it was made, but is not running');
  INSERT INTO "history" VALUES (6, '4b36d527-c423-4b5b-822d-b9581cb5c398', 'user', 4, 1798718222244, 'admin', ' web ', 'Deployed "web" from local charm "recorder", revision 0, on debian@12', 'deploy');
  INSERT INTO "history" VALUES (7, '4b36d527-c423-4b5b-822d-b9581cb5c398', 'user', 5, 1798718222244, 'admin', ' web/0 0 ', 'Added unit web/0 on machine 0', 'deploy');
  INSERT INTO "history" VALUES (8, '4b36d527-c423-4b5b-822d-b9581cb5c398', 'grigri', 3, 1798718222817, '', ' 0 ', 'machine 0: started', 'its agent has enrolled from grigri-b5c398-0-ac6c1a');
  INSERT INTO "history" VALUES (9, '4b36d527-c423-4b5b-822d-b9581cb5c398', 'grigri', 4, 1798718222849, '', ' db ', 'application db: making db/0 the leader', 'it has no leader');
  INSERT INTO "history" VALUES (10, '4b36d527-c423-4b5b-822d-b9581cb5c398', 'grigri', 5, 1798718222849, '', ' web ', 'application web: making web/0 the leader', 'it has no leader');
  INSERT INTO "history" VALUES (11, '4b36d527-c423-4b5b-822d-b9581cb5c398', 'user', 6, 1798718223324, 'admin', ' web db ', 'Integrated web:in with db:out', 'integrate');
  INSERT INTO "history" VALUES (12, '4b36d527-c423-4b5b-822d-b9581cb5c398', 'user', 7, 1798718224005, 'admin', '  ', 'Added secret "key"', 'add-secret');
  INSERT INTO "history" VALUES (13, '4b36d527-c423-4b5b-822d-b9581cb5c398', 'charm', 1, 1798718225737, 'db/0', ' db/0 ', 'unit db/0: active', '');
  INSERT INTO "history" VALUES (14, '4b36d527-c423-4b5b-822d-b9581cb5c398', 'user', 8, 1798718253124, 'admin', ' db/0 ', 'Started a command on db/0, as operation 1', 'exec');
  INSERT INTO "status_logs" VALUES ('4b36d527-c423-4b5b-822d-b9581cb5c398', 'application', 'db', 0, '[{"status":"unset","message":"","since":1798718220830}]', NULL);
  INSERT INTO "status_logs" VALUES ('4b36d527-c423-4b5b-822d-b9581cb5c398', 'juju-machine', '0', 0, '[{"status":"pending","message":"","since":1798718220830},{"status":"started","message":"","since":1798718222817}]', NULL);
  INSERT INTO "status_logs" VALUES ('4b36d527-c423-4b5b-822d-b9581cb5c398', 'machine', '0', 0, '[{"status":"pending","message":"","since":1798718220830},{"status":"allocating","message":"starting grigri-b5c398-0-ac6c1a","since":1798718220894},{"status":"running","message":"Running","since":1798718222817}]', NULL);
  INSERT INTO "status_logs" VALUES ('4b36d527-c423-4b5b-822d-b9581cb5c398', 'juju-unit', 'db/0', 2, '[{"status":"executing","message":"running action juju-exec","since":1798718253151}]', NULL);
  INSERT INTO "status_logs" VALUES ('4b36d527-c423-4b5b-822d-b9581cb5c398', 'workload', 'db/0', 0, '[{"status":"waiting","message":"waiting for machine","since":1798718220830},{"status":"waiting","message":"agent initialising","since":1798718222817},{"status":"maintenance","message":"installing charm software","since":1798718222849},{"status":"active","message":"","since":1798718225737}]', NULL);
  INSERT INTO "status_logs" VALUES ('4b36d527-c423-4b5b-822d-b9581cb5c398', 'application', 'web', 0, '[{"status":"unset","message":"","since":1798718222244}]', NULL);
  INSERT INTO "status_logs" VALUES ('4b36d527-c423-4b5b-822d-b9581cb5c398', 'juju-unit', 'web/0', 1, '[{"status":"executing","message":"running config-changed hook","since":1798718225398},{"status":"executing","message":"running start hook","since":1798718225791},{"status":"executing","message":"running in-relation-joined hook for db/0","since":1798718226000},{"status":"executing","message":"running in-relation-changed hook for db/0","since":1798718226270},{"status":"idle","message":"","since":1798718226375}]', NULL);
  INSERT INTO "status_logs" VALUES ('4b36d527-c423-4b5b-822d-b9581cb5c398', 'workload', 'web/0', 0, '[{"status":"waiting","message":"waiting for machine","since":1798718222244},{"status":"waiting","message":"agent initialising","since":1798718222817},{"status":"maintenance","message":"installing charm software","since":1798718223888},{"status":"unknown","message":"","since":1798718225906}]', NULL);
  INSERT INTO "status_pages" VALUES ('4b36d527-c423-4b5b-822d-b9581cb5c398', 'juju-unit', 'db/0', 0, 0, '[{"status":"allocating","message":"","since":1798718220830},{"status":"executing","message":"running install hook","since":1798718222849},{"status":"executing","message":"running peer-relation-created hook","since":1798718224254},{"status":"executing","message":"running out-relation-created hook","since":1798718224588},{"status":"executing","message":"running leader-elected hook","since":1798718224857}]');
  INSERT INTO "status_pages" VALUES ('4b36d527-c423-4b5b-822d-b9581cb5c398', 'juju-unit', 'web/0', 0, 0, '[{"status":"allocating","message":"","since":1798718222244},{"status":"executing","message":"running install hook","since":1798718223888},{"status":"executing","message":"running peer-relation-created hook","since":1798718224411},{"status":"executing","message":"running in-relation-created hook","since":1798718224690},{"status":"executing","message":"running leader-elected hook","since":1798718225039}]');
  INSERT INTO "status_pages" VALUES ('4b36d527-c423-4b5b-822d-b9581cb5c398', 'juju-unit', 'db/0', 1, 1, '[{"status":"executing","message":"running config-changed hook","since":1798718225185},{"status":"executing","message":"running start hook","since":1798718225560},{"status":"executing","message":"running out-relation-joined hook for web/0","since":1798718225907},{"status":"executing","message":"running out-relation-changed hook for web/0","since":1798718226146},{"status":"idle","message":"","since":1798718226269}]');
  PRAGMA user_version = 1;
controller/logs.sql: |
  CREATE TABLE entries (
      id INTEGER PRIMARY KEY, model TEXT NOT NULL, stored INTEGER NOT NULL, level INTEGER NOT NULL,
      time REAL NOT NULL, entity TEXT NOT NULL, module TEXT NOT NULL, message TEXT NOT NULL
    ) STRICT;
  CREATE INDEX entries_by_model ON entries (model, id, level);
  CREATE TABLE receipts (
      model TEXT NOT NULL, machine TEXT NOT NULL, stream TEXT NOT NULL, received INTEGER NOT NULL,
      UNIQUE (model, machine, stream)
    ) STRICT;
  CREATE TABLE forwarded (model TEXT PRIMARY KEY, id INTEGER NOT NULL, dropped INTEGER NOT NULL) STRICT;
  CREATE TRIGGER count_dropped AFTER DELETE ON entries BEGIN
      UPDATE forwarded SET dropped = dropped + 1 WHERE model = old.model AND id < old.id;
    END;
  INSERT INTO "entries" VALUES (1, '4b36d527-c423-4b5b-822d-b9581cb5c398', 1798718221003, 2, 1798718220921.0, 'controller-0', 'juju.worker.provisioner', 'machine 0: creating grigri-b5c398-0-ac6c1a: it has no instance');
  INSERT INTO "entries" VALUES (2, '4b36d527-c423-4b5b-822d-b9581cb5c398', 1798718221312, 2, 1798718221146.0, 'controller-0', 'juju.worker.provisioner', 'machine 0: record instance grigri-b5c398-0-ac6c1a: the cloud lists it');
  INSERT INTO "entries" VALUES (3, '4b36d527-c423-4b5b-822d-b9581cb5c398', 1798718221312, 2, 1798718221181.0, 'controller-0', 'juju.worker.provisioner', 'machine 0: starting grigri-b5c398-0-ac6c1a: it was made, but is not running');
  INSERT INTO "entries" VALUES (4, '4b36d527-c423-4b5b-822d-b9581cb5c398', 1798718222885, 2, 1798718222849.0, 'controller-0', 'juju.worker.leadership', 'application db: making db/0 the leader: it has no leader');
  INSERT INTO "entries" VALUES (5, '4b36d527-c423-4b5b-822d-b9581cb5c398', 1798718222885, 2, 1798718222849.0, 'controller-0', 'juju.worker.leadership', 'application web: making web/0 the leader: it has no leader');
  INSERT INTO "entries" VALUES (6, '4b36d527-c423-4b5b-822d-b9581cb5c398', 1798718222885, 2, 1798718222850.0, 'controller-0', 'juju.worker.uniter', 'unit db/0: running the install hook: the unit is new');
  INSERT INTO "entries" VALUES (7, '4b36d527-c423-4b5b-822d-b9581cb5c398', 1798718223934, 2, 1798718223889.0, 'controller-0', 'juju.worker.uniter', 'unit web/0: running the install hook: the unit is new');
  INSERT INTO "entries" VALUES (8, '4b36d527-c423-4b5b-822d-b9581cb5c398', 1798718224301, 2, 1798718224263.0, 'controller-0', 'juju.worker.uniter', 'unit db/0: running the peer-relation-created hook: the relation is new');
  INSERT INTO "entries" VALUES (9, '4b36d527-c423-4b5b-822d-b9581cb5c398', 1798718224438, 2, 1798718224412.0, 'controller-0', 'juju.worker.uniter', 'unit web/0: running the peer-relation-created hook: the relation is new');
  INSERT INTO "entries" VALUES (10, '4b36d527-c423-4b5b-822d-b9581cb5c398', 1798718224604, 2, 1798718224588.0, 'controller-0', 'juju.worker.uniter', 'unit db/0: running the out-relation-created hook: the relation is new');
  INSERT INTO "entries" VALUES (11, '4b36d527-c423-4b5b-822d-b9581cb5c398', 1798718224717, 2, 1798718224692.0, 'controller-0', 'juju.worker.uniter', 'unit web/0: running the in-relation-created hook: the relation is new');
  INSERT INTO "entries" VALUES (12, '4b36d527-c423-4b5b-822d-b9581cb5c398', 1798718224892, 2, 1798718224857.0, 'controller-0', 'juju.worker.uniter', 'unit db/0: running the leader-elected hook: it has become the leader');
  INSERT INTO "entries" VALUES (13, '4b36d527-c423-4b5b-822d-b9581cb5c398', 1798718225091, 2, 1798718225039.0, 'controller-0', 'juju.worker.uniter', 'unit web/0: running the leader-elected hook: it has become the leader');
  INSERT INTO "entries" VALUES (14, '4b36d527-c423-4b5b-822d-b9581cb5c398', 1798718225252, 2, 1798718225185.0, 'controller-0', 'juju.worker.uniter', 'unit db/0: running the config-changed hook: it has not seen this configuration');
  INSERT INTO "entries" VALUES (15, '4b36d527-c423-4b5b-822d-b9581cb5c398', 1798718225435, 2, 1798718225398.0, 'controller-0', 'juju.worker.uniter', 'unit web/0: running the config-changed hook: it has not seen this configuration');
  INSERT INTO "entries" VALUES (16, '4b36d527-c423-4b5b-822d-b9581cb5c398', 1798718225611, 2, 1798718225561.0, 'controller-0', 'juju.worker.uniter', 'unit db/0: running the start hook: it is installed and configured');
  INSERT INTO "entries" VALUES (17, '4b36d527-c423-4b5b-822d-b9581cb5c398', 1798718225823, 2, 1798718225791.0, 'controller-0', 'juju.worker.uniter', 'unit web/0: running the start hook: it is installed and configured');
  INSERT INTO "entries" VALUES (18, '4b36d527-c423-4b5b-822d-b9581cb5c398', 1798718225923, 2, 1798718225907.0, 'controller-0', 'juju.worker.uniter', 'unit db/0: running the out-relation-joined hook for web/0: web/0 has entered the relation');
  INSERT INTO "entries" VALUES (19, '4b36d527-c423-4b5b-822d-b9581cb5c398', 1798718226011, 2, 1798718226000.0, 'controller-0', 'juju.worker.uniter', 'unit web/0: running the in-relation-joined hook for db/0: db/0 has entered the relation');
  INSERT INTO "entries" VALUES (20, '4b36d527-c423-4b5b-822d-b9581cb5c398', 1798718226175, 2, 1798718226146.0, 'controller-0', 'juju.worker.uniter', 'unit db/0: running the out-relation-changed hook for web/0: web/0 has just joined');
  INSERT INTO "receipts" VALUES ('4b36d527-c423-4b5b-822d-b9581cb5c398', '0', '75f0c3a6ff6abcb9', 1);
  PRAGMA user_version = 1;
controller/sealed.txt: v1:6cy/jrEw2+ndVg5d2fMuV3SvHv7KvvNRy53ZVh3w8UOSog==
client/accounts.yaml: |
  grigri-format: 1
  controllers:
    kept:
      user: admin
      password: "288650c697ab483953109905be52b11cf41dede085bafb96"
      last-known-access: superuser
client/clouds.yaml: |
  grigri-format: 1
  clouds:
    rack:
      type: maas
      auth-types:
      - oauth1
      endpoint: http://192.0.2.1/MAAS
client/controllers.yaml: |
  grigri-format: 1
  controllers:
    kept:
      uuid: "9d5f84ea-877c-468f-8422-f33c5aab5b6e"
      api-endpoints: ["127.0.0.1:35041"]
      ca-cert: |
        -----BEGIN CERTIFICATE-----
        MIIB5zCCAY2gAwIBAgIRAXcVoizUu+sUrUoPqLnzEIgwCgYIKoZIzj0EAwIwUzEP
        MA0GA1UEChMGZ3JpZ3JpMUAwPgYDVQQDEzdncmlncmkgQ0EgOWQ1Zjg0ZWEtODc3
        Yy00NjhmLTg0MjItZjMzYzVhYWI1YjZlIDE5NzM4NDYyMB4XDTI2MTIyNDExNTY1
        NFoXDTQ2MTIyNjExNTcxNVowUzEPMA0GA1UEChMGZ3JpZ3JpMUAwPgYDVQQDEzdn
        cmlncmkgQ0EgOWQ1Zjg0ZWEtODc3Yy00NjhmLTg0MjItZjMzYzVhYWI1YjZlIDE5
        NzM4NDYyMFkwEwYHKoZIzj0CAQYIKoZIzj0DAQcDQgAE4tpK3Tm0dlrVqjxzQi/O
        2TKOgSHvCnc1gIrL/XlG4/a3wfYHi5kbc6CXyddBG4lBNvE1f+uXIXAoS0aDvYzh
        5qNCMEAwDwYDVR0TAQH/BAUwAwEB/zAOBgNVHQ8BAf8EBAMCAQYwHQYDVR0OBBYE
        FOoStQkkD2lsDp2jQTXPGBNaJxqrMAoGCCqGSM49BAMCA0gAMEUCIQDNO24DPZeP
        vlqhpJhqPgKIiNazRrRt54tqIm1e8ffNTgIgReeNjaGOEVLbNiehq0Y/mSGip9Mr
        wJXX1UIh4+BC59k=
        -----END CERTIFICATE-----
        -----BEGIN CERTIFICATE-----
        MIIB6DCCAY2gAwIBAgIRAaZ9SAvq06FIo8AdSZG1J7IwCgYIKoZIzj0EAwIwUzEP
        MA0GA1UEChMGZ3JpZ3JpMUAwPgYDVQQDEzdncmlncmkgQ0EgOWQ1Zjg0ZWEtODc3
        Yy00NjhmLTg0MjItZjMzYzVhYWI1YjZlIGIxMmVjYzMwMB4XDTI2MTIyNDExNTY1
        NFoXDTQ2MTIyNjExNTcxOVowUzEPMA0GA1UEChMGZ3JpZ3JpMUAwPgYDVQQDEzdn
        cmlncmkgQ0EgOWQ1Zjg0ZWEtODc3Yy00NjhmLTg0MjItZjMzYzVhYWI1YjZlIGIx
        MmVjYzMwMFkwEwYHKoZIzj0CAQYIKoZIzj0DAQcDQgAEhiii00FtIsOXYkjXv9mb
        a9xv2qg6mZR/SOqvmvrRcrGT29ehxL2Ov/zR/ETRXPP2GovwKmkf78NqYr+JXS+o
        8qNCMEAwDwYDVR0TAQH/BAUwAwEB/zAOBgNVHQ8BAf8EBAMCAQYwHQYDVR0OBBYE
        FOgJE6uhKarhaEeIlqMWNKH4HzAtMAoGCCqGSM49BAMCA0kAMEYCIQDFul4jNKPo
        J9Am5CcZCBRHtkPZzRCLX8HCv69NFevYBwIhALdYrARlYHXsK5bawrbgurYNZZ7s
        340wOfIq+G7hIrxW
        -----END CERTIFICATE-----
      cloud: local
      region: localhost
      type: local
      agent-version: "3.6.0"
  current-controller: kept
client/credentials.yaml: |
  grigri-format: 1
  credentials:
    rack:
      mine:
        auth-type: oauth1
        maas-oauth: a:b:c
client/models.yaml: |
  grigri-format: 1
  controllers:
    kept:
      models:
        admin/controller:
          uuid: e56906ab-949a-484d-817a-ddfb4b936ccf
          type: iaas
        admin/shop:
          uuid: "4b36d527-c423-4b5b-822d-b9581cb5c398"
          type: iaas
      grigri-places: [{"model": "admin/shop", "cloud": "local", "region": "localhost"}]
      current-model: admin/shop
controller/certificates.json: '{"version":1,"authority":{"cert":"-----BEGIN CERTIFICATE-----\nMIIB5zCCAY2gAwIBAgIRAXcVoizUu+sUrUoPqLnzEIgwCgYIKoZIzj0EAwIwUzEP\nMA0GA1UEChMGZ3JpZ3JpMUAwPgYDVQQDEzdncmlncmkgQ0EgOWQ1Zjg0ZWEtODc3\nYy00NjhmLTg0MjItZjMzYzVhYWI1YjZlIDE5NzM4NDYyMB4XDTI2MTIyNDExNTY1\nNFoXDTQ2MTIyNjExNTcxNVowUzEPMA0GA1UEChMGZ3JpZ3JpMUAwPgYDVQQDEzdn\ncmlncmkgQ0EgOWQ1Zjg0ZWEtODc3Yy00NjhmLTg0MjItZjMzYzVhYWI1YjZlIDE5\nNzM4NDYyMFkwEwYHKoZIzj0CAQYIKoZIzj0DAQcDQgAE4tpK3Tm0dlrVqjxzQi/O\n2TKOgSHvCnc1gIrL/XlG4/a3wfYHi5kbc6CXyddBG4lBNvE1f+uXIXAoS0aDvYzh\n5qNCMEAwDwYDVR0TAQH/BAUwAwEB/zAOBgNVHQ8BAf8EBAMCAQYwHQYDVR0OBBYE\nFOoStQkkD2lsDp2jQTXPGBNaJxqrMAoGCCqGSM49BAMCA0gAMEUCIQDNO24DPZeP\nvlqhpJhqPgKIiNazRrRt54tqIm1e8ffNTgIgReeNjaGOEVLbNiehq0Y/mSGip9Mr\nwJXX1UIh4+BC59k=\n-----END CERTIFICATE-----\n","key":"-----BEGIN PRIVATE KEY-----\nMIGHAgEAMBMGByqGSM49AgEGCCqGSM49AwEHBG0wawIBAQQgNY7oPwpO+jgW3xnD\nZDVgWNxJm6JB3M7iwK+2EsIcsNGhRANCAATi2krdObR2WtWqPHNCL87ZMo6BIe8K\ndzWAisv9eUbj9rfB9geLmRtzoJfJ10EbiUE28TV/65chcChLRoO9jOHm\n-----END PRIVATE KEY-----\n"},"server":{"cert":"-----BEGIN CERTIFICATE-----\nMIICIDCCAcWgAwIBAgIRAXXuz8yCL81csg0qkLwQzRwwCgYIKoZIzj0EAwIwUzEP\nMA0GA1UEChMGZ3JpZ3JpMUAwPgYDVQQDEzdncmlncmkgQ0EgOWQ1Zjg0ZWEtODc3\nYy00NjhmLTg0MjItZjMzYzVhYWI1YjZlIDE5NzM4NDYyMB4XDTI2MTIyNDExNTcx\nN1oXDTI3MTIzMTExNTcxN1owKjEPMA0GA1UEChMGZ3JpZ3JpMRcwFQYDVQQDEw5q\ndWp1LWFwaXNlcnZlcjBZMBMGByqGSM49AgEGCCqGSM49AwEHA0IABLSaPsiewpHW\nJPMcA0K+38dd3wMQF5FCFtT3eeNgm+fhWOAnG92qGAsfTh0kUailOrPPsE9pZByX\nMt7ki/g2PeGjgaIwgZ8wDAYDVR0TAQH/BAIwADAOBgNVHQ8BAf8EBAMCB4AwEwYD\nVR0lBAwwCgYIKwYBBQUHAwEwKgYDVR0RBCMwIYIOanVqdS1hcGlzZXJ2ZXKCCWxv\nY2FsaG9zdIcEfwAAATAdBgNVHQ4EFgQUDbaMGD0fY+oUo8bTxU05+kBf3/8wHwYD\nVR0jBBgwFoAU6hK1CSQPaWwOnaNBNc8YE1onGqswCgYIKoZIzj0EAwIDSQAwRgIh\nAJg7PmrCgaZSj1MEAPwW8fwBJoO8Cg9kw8QndW2/IjpWAiEA8cWexhwha93PeiJd\n7aCnPN7dQDHwBNsOzYfKJDlbXpM=\n-----END CERTIFICATE-----\n-----BEGIN CERTIFICATE-----\nMIIB/zCCAaWgAwIBAgIRATSN1lNRuma3nwcAVgi++PEwCgYIKoZIzj0EAwIwSjEP\nMA0GA1UEChMGZ3JpZ3JpMTcwNQYDVQQDEy5ncmlncmkgQ0EgOWQ1Zjg0ZWEtODc3\nYy00NjhmLTg0MjItZjMzYzVhYWI1YjZlMB4XDTI2MTIyNDExNTY1NFoXDTQ2MTIy\nNjExNTcxNVowUzEPMA0GA1UEChMGZ3JpZ3JpMUAwPgYDVQQDEzdncmlncmkgQ0Eg\nOWQ1Zjg0ZWEtODc3Yy00NjhmLTg0MjItZjMzYzVhYWI1YjZlIDE5NzM4NDYyMFkw\nEwYHKoZIzj0CAQYIKoZIzj0DAQcDQgAE4tpK3Tm0dlrVqjxzQi/O2TKOgSHvCnc1\ngIrL/XlG4/a3wfYHi5kbc6CXyddBG4lBNvE1f+uXIXAoS0aDvYzh5qNjMGEwDwYD\nVR0TAQH/BAUwAwEB/zAOBgNVHQ8BAf8EBAMCAQYwHQYDVR0OBBYEFOoStQkkD2ls\nDp2jQTXPGBNaJxqrMB8GA1UdIwQYMBaAFGG5iRTfogdvP1cGUXfu3dX0E0zlMAoG\nCCqGSM49BAMCA0gAMEUCICuvEpUO34OHdYYzpecO+LPtEFcpVQxwombBPyxaaSEP\nAiEA51+omRFJYOa5VJEkb2Bz4DTjdC55jbgV7vFZNJgpN4k=\n-----END CERTIFICATE-----\n","key":"-----BEGIN PRIVATE KEY-----\nMIGHAgEAMBMGByqGSM49AgEGCCqGSM49AwEHBG0wawIBAQQg/6RvdgrU9uz8aZ+P\nd2OBQQsMUytoL495fElWRL86FcKhRANCAAS0mj7InsKR1iTzHANCvt/HXd8DEBeR\nQhbU93njYJvn4VjgJxvdqhgLH04dJFGopTqzz7BPaWQclzLe5Iv4Nj3h\n-----END PRIVATE KEY-----\n"}}'
controller/daemon.json: '{"version":1,"process":{"pid":11844,"birth":"3840a862-4d53-4f6c-91e0-78dcc2e0ff29 284209"},"port":35041,"ready":true}'
controller/manifest.json: '{"version":1,"uuid":"9d5f84ea-877c-468f-8422-f33c5aab5b6e","password":"288650c697ab483953109905be52b11cf41dede085bafb96","name":"kept","config":{},"modelDefaults":{},"apiPort":null,"listenAddress":"","cloud":{"name":"local","type":"local","settings":{"version":"1","folder":"/fixture/data/local/kept/machines","socket-folder":"/fixture/data/local/kept/socket","isolation":"processes","hide":"[\"/fixture/data\",\"/nonexistent\"]"}},"stage":"ready","parked":false,"notes":[]}'
controller/release.json: '{"version":1,"current":{"version":"0.1.0","id":"83919ceb598fb770","serial":1}}'
controller/vault-key.json: '{"version":1,"key":"7f97795701c6164b37a986cb645a10b6d16b314d49f0f1cc4bb82c4fd091905e"}'
cloud/machines/one/machine.json: '{"version":1,"nonce":"23e5f490-cf5a-4837-9374-ea99cc4b836c","mark":{"version":1,"controller":"9d5f84ea-877c-468f-8422-f33c5aab5b6e","model":"4b36d527-c423-4b5b-822d-b9581cb5c398","machine":"0","attempt":"ac6c1a","name":"grigri-b5c398-0-ac6c1a"},"name":"grigri-b5c398-0-ac6c1a","address":"127.0.0.1","intent":"run"}'
cloud/run/one/run.json: '{"supervisor":{"pid":10894,"birth":"3840a862-4d53-4f6c-91e0-78dcc2e0ff29 281673"},"root":"/fixture/data/local/kept/machines/machines/grigri-b5c398-0-ac6c1a/root","version":1}'
machine/var/lib/juju/seed.json: '{"version":1,"controller":"9d5f84ea-877c-468f-8422-f33c5aab5b6e","model":"4b36d527-c423-4b5b-822d-b9581cb5c398","machine":"0","attempt":"ac6c1a","token":"14a2ced820dbefa415b92916e35ac2266216988b7fed403e5637db5c82f0c2b2","base":"debian@12","caCert":"-----BEGIN CERTIFICATE-----\nMIIB1TCCAXugAwIBAgIRAWbw9BvZfwY5oS6oGKgFqb8wCgYIKoZIzj0EAwIwSjEP\nMA0GA1UEChMGZ3JpZ3JpMTcwNQYDVQQDEy5ncmlncmkgQ0EgOWQ1Zjg0ZWEtODc3\nYy00NjhmLTg0MjItZjMzYzVhYWI1YjZlMB4XDTI2MTIyNDExNTY1NFoXDTQ2MTIy\nNjExNTY1NFowSjEPMA0GA1UEChMGZ3JpZ3JpMTcwNQYDVQQDEy5ncmlncmkgQ0Eg\nOWQ1Zjg0ZWEtODc3Yy00NjhmLTg0MjItZjMzYzVhYWI1YjZlMFkwEwYHKoZIzj0C\nAQYIKoZIzj0DAQcDQgAELU0vtKPOrJDXV7IMJ6hUUK4vVB4Z7y+00NtbDegue2Tv\n+ku6OZpbBJ7KrG1s3mNFqXtwDzlDlvB0eLhRJBTGE6NCMEAwDwYDVR0TAQH/BAUw\nAwEB/zAOBgNVHQ8BAf8EBAMCAQYwHQYDVR0OBBYEFGG5iRTfogdvP1cGUXfu3dX0\nE0zlMAoGCCqGSM49BAMCA0gAMEUCIC/EbRMdZip2i2rJ04LtC4Scx0BgYDa5bT5Q\nhOIzGiiKAiEAqg15J8OI7vzF1VVGzwzos95RZRL410BVZQXoLONI92k=\n-----END CERTIFICATE-----\n","addresses":["unix:controller/api.sock"]}'
machine/var/lib/juju/program.json: '{"version":1,"current":"7bb9337078745428d42be1cdda614a6b7f7a428e8fbc07fa342817b70319bcc2"}'
machine/var/lib/juju/controller-ca-1.pem: |
  -----BEGIN CERTIFICATE-----
  MIIB5zCCAY2gAwIBAgIRAXcVoizUu+sUrUoPqLnzEIgwCgYIKoZIzj0EAwIwUzEP
  MA0GA1UEChMGZ3JpZ3JpMUAwPgYDVQQDEzdncmlncmkgQ0EgOWQ1Zjg0ZWEtODc3
  Yy00NjhmLTg0MjItZjMzYzVhYWI1YjZlIDE5NzM4NDYyMB4XDTI2MTIyNDExNTY1
  NFoXDTQ2MTIyNjExNTcxNVowUzEPMA0GA1UEChMGZ3JpZ3JpMUAwPgYDVQQDEzdn
  cmlncmkgQ0EgOWQ1Zjg0ZWEtODc3Yy00NjhmLTg0MjItZjMzYzVhYWI1YjZlIDE5
  NzM4NDYyMFkwEwYHKoZIzj0CAQYIKoZIzj0DAQcDQgAE4tpK3Tm0dlrVqjxzQi/O
  2TKOgSHvCnc1gIrL/XlG4/a3wfYHi5kbc6CXyddBG4lBNvE1f+uXIXAoS0aDvYzh
  5qNCMEAwDwYDVR0TAQH/BAUwAwEB/zAOBgNVHQ8BAf8EBAMCAQYwHQYDVR0OBBYE
  FOoStQkkD2lsDp2jQTXPGBNaJxqrMAoGCCqGSM49BAMCA0gAMEUCIQDNO24DPZeP
  vlqhpJhqPgKIiNazRrRt54tqIm1e8ffNTgIgReeNjaGOEVLbNiehq0Y/mSGip9Mr
  wJXX1UIh4+BC59k=
  -----END CERTIFICATE-----
  -----BEGIN CERTIFICATE-----
  MIIB6DCCAY2gAwIBAgIRAaZ9SAvq06FIo8AdSZG1J7IwCgYIKoZIzj0EAwIwUzEP
  MA0GA1UEChMGZ3JpZ3JpMUAwPgYDVQQDEzdncmlncmkgQ0EgOWQ1Zjg0ZWEtODc3
  Yy00NjhmLTg0MjItZjMzYzVhYWI1YjZlIGIxMmVjYzMwMB4XDTI2MTIyNDExNTY1
  NFoXDTQ2MTIyNjExNTcxOVowUzEPMA0GA1UEChMGZ3JpZ3JpMUAwPgYDVQQDEzdn
  cmlncmkgQ0EgOWQ1Zjg0ZWEtODc3Yy00NjhmLTg0MjItZjMzYzVhYWI1YjZlIGIx
  MmVjYzMwMFkwEwYHKoZIzj0CAQYIKoZIzj0DAQcDQgAEhiii00FtIsOXYkjXv9mb
  a9xv2qg6mZR/SOqvmvrRcrGT29ehxL2Ov/zR/ETRXPP2GovwKmkf78NqYr+JXS+o
  8qNCMEAwDwYDVR0TAQH/BAUwAwEB/zAOBgNVHQ8BAf8EBAMCAQYwHQYDVR0OBBYE
  FOgJE6uhKarhaEeIlqMWNKH4HzAtMAoGCCqGSM49BAMCA0kAMEYCIQDFul4jNKPo
  J9Am5CcZCBRHtkPZzRCLX8HCv69NFevYBwIhALdYrARlYHXsK5bawrbgurYNZZ7s
  340wOfIq+G7hIrxW
  -----END CERTIFICATE-----
machine/identity.json: '{"version":1,"attempt":"ac6c1a","credential":"aacc35a577164fcc17b77b51c6bb325478e80a7125d2cf9205a8e9dde9968082","epoch":1}'
machine/run.jsonl: |-
  
  {"version":1,"id":15,"processes":"{\"leader\":11193,\"birth\":\"3840a862-4d53-4f6c-91e0-78dcc2e0ff29 282176\",\"context\":\"web/0-in-relation-changed-a0039642e7356418\"}"}
  {"version":1,"id":15,"outcome":{"kind":"completed","writes":{"relations":[],"state":{}}}}
machine/unit.json: '{"version":1,"charm":"a8262e912653880b17ca56c576ef765570b1893cac99285c2001cb4f844d1944","whole":"a8262e912653880b17ca56c576ef765570b1893cac99285c2001cb4f844d1944","patched":[],"paths":["config.yaml","dispatch","metadata.yaml"]}'
machine/tasks/1.json: '{"version":1,"id":16,"processes":"{\"leader\":11993,\"birth\":\"3840a862-4d53-4f6c-91e0-78dcc2e0ff29 284888\",\"context\":\"db/0-juju-exec-664417c0fe020b1f\"}"}'
machine/log-spool.jsonl: '{"version":1,"batch":{"entries":[{"time":0,"entity":"machine-0","level":"INFO","module":"juju.agent","message":"unsent"}]}}'
cloud/instance-mark.txt: grigri/1 controller=c model=m machine=0 attempt=a1 name=kept-0
cloud/volume-mark.txt: grigri/1 controller=c model=m storage=data/0 name=kept-data-0
cloud/group-mark.txt: grigri/1 controller=c model=m purpose=baseline attempt=a1
controller/places.json: '{"version":1,"places":[{"name":"rack","type":"maas","settings":{}}]}'
cloud/note.json: '{"version":1,"places":[{"name":"rack","type":"maas","settings":{}}],"baseline":[{"direction":"ingress","family":4,"protocol":"tcp","ports":{"from":22,"to":22},"remote":"0.0.0.0/0"}]}'
cloud/profiles.json: '{"version":1,"profiles":{"db":{"config":{"security.nesting":"true"},"devices":{}}},"set":{"config":{"security.nesting":"true"},"devices":{}}}'
client/restore/progress.json: '{"version":1,"backup":"0000000000000000000000000000000000000000000000000000000000000000","old":["kept-0"],"addresses":["192.0.2.7:17070"]}'
machine/var/lib/juju/controller-addresses-1: |
  192.0.2.7:17070 [2001:db8::7]:17070
machine/mark.json: '{"version":1,"controller":"c","model":"m","machine":"0","attempt":"a1","name":"kept-0"}'
machine/var/lib/juju/settings.json: '{"version":1,"updated":true,"snapKeys":["proxy.http"]}'
machine/var/lib/juju/agents/machine-0/lxd.json: '{"version":1,"kind":"package"}'
charm/.grigri-patch.json: '{"version":1,"beneath":"0000000000000000000000000000000000000000000000000000000000000000","removed":["old"]}'
